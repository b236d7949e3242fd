import {
  eraseBody,
  exportQuery,
  forkBody,
  insightQuery,
  listQuery,
  replayQuery,
  settleBody,
} from "../../src/server/run-requests.ts";
import { json, type Operation } from "./operation.ts";

const NO_RUN = "There is no such run.";
const RUN = { id: "A run's whole id." };
const CALLER = {
  flow: "A flow's name.",
  number: "The caller's phone number, with + and its country code.",
  identity: "Whom the flow has verified the caller as.",
};
const FILTER = {
  ...CALLER,
  since: "Started at this ISO date or time, or later.",
  until: "Started before this ISO date or time.",
  prefix: "The start of a run's id.",
};
const STANDING = "Where the run stands, after a wait of up to 5 s for its effects.";

export const RUN_OPERATIONS: Operation[] = [
  {
    id: "listRuns",
    route: "GET /runs",
    summary: "List runs, newest first",
    rights: ["view"],
    query: listQuery,
    fields: {
      ...FILTER,
      before: "The last page's `next`, or a run's id.",
      live: "Whether a caller is on the line.",
      version: "A version of the flow.",
      q: "One text to search by, such as a phone number, an identity or the start of an id.",
      droppedIn: "A state in which the caller left. It needs `flow`.",
    },
    answers: { 200: json("A page of runs.", "RunPage") },
  },
  {
    id: "exportRuns",
    route: "GET /runs/export",
    summary: "Export the audit trail",
    description: "It takes no other parameter, as a misspelt filter would hand over every caller's runs.",
    rights: ["view"],
    query: exportQuery,
    fields: FILTER,
    answers: {
      200: {
        means: "A stream, which is broken off if it fails. Each line of JSONL is a `RunRecord`.",
        media: ["application/jsonl", "text/csv"],
      },
    },
  },
  {
    id: "eraseRuns",
    route: "POST /runs/erase",
    summary: "Erase a caller's runs",
    description: "Give either `number` or `identity`. It covers 200 runs at a time, with their forks.",
    rights: ["administer"],
    body: eraseBody,
    fields: {
      ...CALLER,
      before: "The last answer's `next`.",
      confirm: "Without it, nothing is deleted.",
      includeParked: "Also erases runs that wait for an operator to retry or settle them.",
    },
    answers: { 200: json("What was erased, and what was kept.", "ErasureAnswer") },
  },
  {
    id: "getRun",
    route: "GET /runs/{id}",
    summary: "Get a run with its context and journal",
    rights: ["view"],
    fields: RUN,
    answers: { 200: json("The run.", "ShownRun", "RingingRun"), 404: NO_RUN },
  },
  {
    id: "getRunRecord",
    route: "GET /runs/{id}/record",
    summary: "Get all that is stored of a run",
    rights: ["view"],
    fields: RUN,
    answers: { 200: json("The run, as one line of an export has it.", "RunRecord"), 404: NO_RUN },
  },
  {
    id: "getRunTimeline",
    route: "GET /runs/{id}/timeline",
    summary: "Get a run's steps, consents, effects and cost",
    rights: ["view"],
    fields: RUN,
    answers: { 200: json("The timeline.", "Timeline"), 404: NO_RUN },
  },
  {
    id: "replayRun",
    route: "GET /runs/{id}/replay",
    summary: "Replay a run on the served flow",
    description: "No effect is run, and nothing is stored.",
    rights: ["view"],
    query: replayQuery,
    fields: { ...RUN, to: "The last step to take." },
    answers: {
      200: json("The replay, which stops at the first step that differs.", "Replay"),
      404: NO_RUN,
      409: "The step's version of the flow is not served here.",
    },
  },
  {
    id: "getRunAsTest",
    route: "GET /runs/{id}/test",
    summary: "Write a run as a vitest file",
    rights: ["view"],
    fields: RUN,
    answers: {
      200: json("A test that passes on the served flow.", "SavedTest"),
      404: NO_RUN,
      409: "No scenario repeats the run, or the served flow does not come out the same.",
    },
  },
  {
    id: "getRecording",
    route: "GET /runs/{id}/recording",
    summary: "Say whether a run has a recording",
    rights: ["view"],
    fields: RUN,
    answers: { 200: json("Its times, or null.", "RecordingAnswer"), 404: NO_RUN },
  },
  {
    id: "getRecordingSound",
    route: "GET /runs/{id}/recording.wav",
    summary: "Get a run's recording",
    rights: ["view"],
    fields: RUN,
    answers: {
      200: {
        means: "16-bit sound at 8 kHz, with the caller on the left and the agent on the right.",
        media: ["audio/wav"],
      },
      404: "There is no such run, or it has no recording.",
    },
  },
  {
    id: "forkRun",
    route: "POST /runs/{id}/fork",
    summary: "Start a new run from a step of this one",
    rights: ["administer"],
    body: forkBody,
    bodyOptional: true,
    fields: {
      ...RUN,
      to: "The last step to copy. Defaults to the run's last.",
      effects: "Runs the fork's effects for real. Otherwise they only repeat what was recorded.",
    },
    answers: {
      201: json(STANDING, "RunStanding"),
      404: NO_RUN,
      409: "The run does not replay as far as that step, or effects were off there and cannot be turned on.",
    },
  },
  {
    id: "retryRun",
    route: "POST /runs/{id}/retry",
    summary: "Give a parked run's open effects another attempt",
    rights: ["administer"],
    fields: RUN,
    answers: {
      200: json(STANDING, "RunStanding"),
      404: NO_RUN,
      409: "The run is not parked, or cannot go on.",
    },
  },
  {
    id: "settleRun",
    route: "POST /runs/{id}/settle",
    summary: "Say how a parked run's effect ended",
    description: "Give either `done` or `failed`.",
    rights: ["administer"],
    body: settleBody,
    fields: {
      ...RUN,
      effect: "The effect's key. It is needed when several were open.",
      done: "Its output.",
      failed: "Its error.",
    },
    answers: {
      200: json(STANDING, "RunStanding"),
      404: NO_RUN,
      409: "The run is not parked, or cannot go on.",
    },
  },
  {
    id: "getInsight",
    route: "GET /insight/{flow}",
    summary: "Count a flow's drop-outs, time in state, failures and cost",
    rights: ["view"],
    query: insightQuery,
    fields: { flow: CALLER.flow, since: FILTER.since, version: "Counts only this version's runs." },
    answers: { 200: json("The figures.", "Insight"), 404: "No flow or run has that name." },
  },
];
