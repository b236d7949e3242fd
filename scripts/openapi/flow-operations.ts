import { dialBody } from "../../src/server/dial.ts";
import { flowsQuery, overQuery, publishQuery } from "../../src/server/flows-api.ts";
import { browserCallBody, chartQuery } from "../../src/server/page-api.ts";
import { json, type Operation } from "./operation.ts";

const NAME = { name: "A flow's name." };
const VERSION = { ...NAME, version: "A version's number, or `latest` for the last that was published." };
const NO_VERSION = "There is no such version.";
const NO_ROOM = "The node is at `MAX_CALLS` or is stopping, or the database does not answer.";

const OVER = "Publishes only if this is still the last published version. 0 means that there is none.";
const PUBLISHED: Operation["answers"] = {
  200: json("It is what was last published, so nothing has changed.", "Publication"),
  201: json("It is published.", "Publication"),
  400: "The request or the document cannot be read, or the document names what the registry lacks.",
  409: "Its name is taken, or it would replace a version other than `over`.",
  422: json("The checker has not shown it to be sound.", "Unsound"),
  503: "Other checks took its place or its time, the server is stopping, or the database does not answer.",
};

export const FLOW_OPERATIONS: Operation[] = [
  {
    id: "getCatalog",
    route: "GET /catalog",
    summary: "List the flows that the console can call",
    rights: [],
    answers: { 200: json("The flows.", "Catalog") },
  },
  {
    id: "getChart",
    route: "GET /catalog/{name}/chart",
    summary: "Get a flow's states and transitions",
    description: "Its labels have the source of guards.",
    rights: ["view", "administer"],
    query: chartQuery,
    fields: {
      ...NAME,
      version: "Defaults to the one that a new call gets.",
      expand: "Also gives the states inside each form and agenda.",
    },
    answers: {
      200: json("The chart.", "Chart"),
      404: "This server has no such flow or version.",
      409: "It is published, but does not load on this server.",
    },
  },
  {
    id: "getFirstFlow",
    route: "GET /flow",
    summary: "Describe the first flow that is served",
    rights: [],
    answers: { 200: json("The flow.", "FlowInfo") },
  },
  {
    id: "listVersions",
    route: "GET /flows",
    summary: "List the stored versions of flows that are data",
    rights: ["view"],
    query: flowsQuery,
    fields: { ...NAME, after: "The last page's `next`." },
    answers: { 200: json("Up to 200 versions.", "VersionPage") },
  },
  {
    id: "publishFlow",
    route: "POST /flows",
    summary: "Check and publish a flow or a survey",
    description: "The body is the document, as schema/flow.schema.json in the package describes it.",
    rights: ["administer"],
    query: publishQuery,
    body: { json: ["JsonObject"], media: ["application/yaml"] },
    fields: {
      file: "What errors call the document.",
      over: OVER,
    },
    answers: PUBLISHED,
  },
  {
    id: "getVersion",
    route: "GET /flows/{name}/versions/{version}",
    summary: "Get a stored version",
    rights: ["view"],
    fields: VERSION,
    answers: {
      200: json("The version, with its document.", "StoredVersion"),
      400: "The path is wrong.",
      404: NO_VERSION,
    },
  },
  {
    id: "publishVersion",
    route: "POST /flows/{name}/versions/{version}/publish",
    summary: "Publish a stored version's document again",
    rights: ["administer"],
    query: overQuery,
    fields: { ...VERSION, over: OVER },
    answers: { ...PUBLISHED, 404: NO_VERSION },
  },
  {
    id: "exportAnswers",
    route: "GET /flows/{name}/answers",
    summary: "Export a survey's answers",
    rights: ["view"],
    fields: NAME,
    answers: {
      200: { means: "A stream with a row for each run.", media: ["text/csv"] },
      400: "The path is wrong.",
      404: "No survey has that name.",
    },
  },
  {
    id: "previewSurvey",
    route: "POST /surveys/preview",
    summary: "Turn a survey's draft into YAML and a chart",
    description: "Nothing is stored.",
    rights: ["view", "administer"],
    body: { json: ["SurveyDocument"] },
    answers: {
      200: json("The preview, or the draft's problems.", "SurveyPreview"),
      503: "Too many previews are waiting, or the database does not answer.",
    },
  },
];

export const CALL_OPERATIONS: Operation[] = [
  {
    id: "placeCall",
    route: "POST /calls",
    summary: "Place a phone call",
    description: "A repeated request places a second call.",
    rights: ["administer"],
    body: dialBody,
    fields: {
      to: "The number to ring, with + and its country code.",
      from: "The caller id. Defaults to the flow's number, and then to `TWILIO_FROM` or `TELNYX_FROM`.",
      flow: "It is needed when several flows take phone calls.",
      carrier: "It is needed when both are set up.",
      input: "The flow's `inputs`.",
      detectVoicemail: "Without it, the flow never gets `call.voicemail`.",
    },
    answers: {
      202: json("The carrier has the call. `Location` is its run.", "PlacedCall"),
      400: "The body or a setting is wrong, and no phone rang.",
      502: "The carrier refused, or did not answer. In the second case the phone may still ring.",
      503: `${NO_ROOM} No phone rang.`,
    },
  },
  {
    id: "startBrowserCall",
    route: "POST /browser-calls",
    summary: "Get a ticket for a call from the console",
    description: "With neither `flow` nor `run`, the call goes to the first flow.",
    rights: ["administer"],
    body: browserCallBody,
    bodyOptional: true,
    fields: {
      flow: "One from the catalog.",
      run: "A fork that waits for a call.",
      record: "Records the call.",
    },
    answers: {
      201: json("The ticket.", "BrowserTicket"),
      404: "There is no such flow or run.",
      409: "The run is no fork that waits for a call, or the flow does not load on this server.",
      503: NO_ROOM,
    },
  },
];
