import { readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { PACKAGE_ROOT } from "../../src/host/package-files.ts";
import { CALL_OPERATIONS, FLOW_OPERATIONS } from "./flow-operations.ts";
import { type Answer, type Content, json, type Operation } from "./operation.ts";
import { APPROVAL_OPERATIONS, OPERATOR_OPERATIONS } from "./people-operations.ts";
import { RUN_OPERATIONS } from "./run-operations.ts";
import { bodySchema, parameterSchema, refTo, schemasOfTypes } from "./schemas.ts";

const OPERATIONS: Record<string, Operation[]> = {
  Runs: RUN_OPERATIONS,
  Approvals: APPROVAL_OPERATIONS,
  Operators: OPERATOR_OPERATIONS,
  Flows: FLOW_OPERATIONS,
  Calls: CALL_OPERATIONS,
  Description: [
    {
      id: "getOpenApi",
      route: "GET /openapi.json",
      summary: "Get this document",
      rights: [],
      answers: { 200: json("The document.", "JsonObject") },
    },
  ],
};

const BEARER = [
  "`ADMIN_TOKEN`, which has `view` and `administer`, or an operator's token, which has their permissions.",
  "Each entry of an operation's `security` names one right that is enough. An empty one means any valid token.",
  "No right includes another, and being on loopback grants nothing.",
].join(" ");

const OWN_PERMISSION =
  "Where a flow's request names a permission of its own, that takes the place of `approve`.";

function contentOf({ json: types = [], media = [] }: Content): object {
  const refs = types.map(refTo);
  return {
    ...(refs.length > 0 && { "application/json": { schema: refs.length > 1 ? { anyOf: refs } : refs[0] } }),
    ...Object.fromEntries(media.map((type) => [type, {}])),
  };
}

function answersOf({ route, rights, query, body, answers }: Operation): [string, Answer][] {
  const unsure = route.startsWith("GET")
    ? ""
    : " The request may have been stored, so look before you repeat it.";
  const all: Partial<Operation["answers"]> = {
    ...((query || body) && { 400: "The request is wrong." }),
    401: "The token is missing, wrong or revoked.",
    ...(rights.length > 0 && { 403: "The token lacks the permission." }),
    ...(body && { 413: "The body is too large." }),
    503: `The database does not answer.${unsure}`,
    ...answers,
  };
  return Object.entries(all as Operation["answers"]).map(([status, it]) => [
    status,
    typeof it === "string" ? json(it, "Problem") : it,
  ]);
}

function parametersOf({ route, query, fields = {} }: Operation): object[] {
  const inPath = [...route.matchAll(/\{(\w+)\}/g)].map(([, name = ""]) => ({
    name,
    in: "path",
    required: true,
    description: fields[name],
    schema: { type: "string" },
  }));
  const inQuery = Object.entries(query?.shape ?? {}).map(([name, parser]) => ({
    name,
    in: "query",
    required: !parser.safeParse(undefined).success || undefined,
    description: fields[name],
    schema: parameterSchema(parser),
  }));
  return [...inPath, ...inQuery];
}

function requestBodyOf({ body, bodyOptional, fields = {} }: Operation): object | undefined {
  if (!(body instanceof z.ZodObject)) return body && { required: true, content: contentOf(body) };
  const schema = bodySchema(body);
  for (const [name, field] of Object.entries(schema.properties ?? {}))
    Object.assign(field, { description: fields[name] });
  return { required: !bodyOptional, content: { "application/json": { schema } } };
}

function described(tag: string, operation: Operation): object {
  const { id, summary, description, rights } = operation;
  const needs = `Needs ${rights.map((it) => `\`${it}\``).join(" or ") || "any valid token"}.`;
  const parameters = parametersOf(operation);
  return {
    operationId: id,
    tags: [tag],
    summary,
    description: [needs, rights.includes("approve") && OWN_PERMISSION, description].filter(Boolean).join(" "),
    security: rights.length > 0 ? rights.map((it) => ({ bearer: [it] })) : [{ bearer: [] }],
    parameters: parameters.length > 0 ? parameters : undefined,
    requestBody: requestBodyOf(operation),
    responses: Object.fromEntries(
      answersOf(operation).map(([status, it]) => [status, { description: it.means, content: contentOf(it) }]),
    ),
  };
}

/** What schema/openapi.json holds. */
export function openApiDocument(): object {
  const { version } = JSON.parse(readFileSync(join(PACKAGE_ROOT, "package.json"), "utf8"));
  const paths: Record<string, object> = {};
  const types = new Set<string>();
  for (const [tag, operations] of Object.entries(OPERATIONS)) {
    for (const operation of operations) {
      const [method = "", path] = operation.route.split(" ");
      paths[`/api${path}`] = { ...paths[`/api${path}`], [method.toLowerCase()]: described(tag, operation) };
      const { body } = operation;
      const contents = [body instanceof z.ZodObject ? {} : body, ...answersOf(operation).map(([, it]) => it)];
      for (const type of contents.flatMap((it) => it?.json ?? [])) types.add(type);
    }
  }
  return {
    openapi: "3.1.0",
    info: {
      title: "Ringfence",
      version,
      description:
        "The API behind the console and the commands. An answer may gain fields in a later release.",
    },
    servers: [{ url: "/" }],
    tags: Object.keys(OPERATIONS).map((name) => ({ name })),
    paths,
    components: {
      securitySchemes: { bearer: { type: "http", scheme: "bearer", description: BEARER } },
      schemas: schemasOfTypes(types),
    },
  };
}
