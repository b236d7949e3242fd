import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { Validator } from "@seriousme/openapi-schema-validator";
import { Ajv2020 } from "ajv/dist/2020.js";
import { defineFlow, effect, UnknownOutcomeError } from "ringfence";
import { expect, test, vi } from "vitest";
import bank from "../../machines/bank/flow.ts";
import { openApiDocument } from "../../scripts/openapi/document.ts";
import { createApp } from "../../src/server/app.ts";
import expenses from "../approvals/expenses.ts";
import { addOperator, claim, node } from "../approvals/node.ts";
import { act, rig } from "../support/rig.ts";

vi.mock("../../src/server/app.ts", { spy: true });

const text = readFileSync(new URL("../../schema/openapi.json", import.meta.url), "utf8");
const document = JSON.parse(text);
const OPERATIONS = Object.entries(document.paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, it]) => ({ ...it, path, method: method.toUpperCase() })),
);

function request({ url }, { method, path }, token, { query = {}, body, ...parts } = {}) {
  const filled = path.replace(/\{(\w+)\}/g, (_, name) => parts[name]);
  return fetch(`${url}${filled}?${new URLSearchParams(query)}`, {
    method,
    headers: { ...(token && { authorization: `Bearer ${token}` }), "content-type": "application/json" },
    body: method === "GET" ? undefined : JSON.stringify(body),
  });
}

test("the shipped document is current; vitest --update writes it", async () => {
  await expect(`${JSON.stringify(openApiDocument(), null, 2)}\n`).toMatchFileSnapshot(
    "../../schema/openapi.json",
  );
});

test("it is valid OpenAPI 3.1, and every reference leads somewhere", async () => {
  const validator = new Validator();
  expect(await validator.validate(JSON.parse(text))).toEqual({ valid: true });
  expect(validator.version).toBe("3.1");
  expect(() => validator.resolveRefs()).not.toThrow();
  expect(new Set(OPERATIONS.map(({ operationId }) => operationId)).size).toBe(OPERATIONS.length);
});

test("the server has just the routes that it describes", async () => {
  const it = await node(expenses);
  const { routes } = createApp.mock.results.at(-1).value;
  const served = routes
    .filter(({ method, path }) => path.startsWith("/api") && !(method === "ALL" && path.endsWith("/*")))
    .map(({ method, path }) => `${method} ${path.replace(/:(\w+)/g, "{$1}")}`);
  expect([...new Set(served)].sort()).toEqual(
    OPERATIONS.map(({ method, path }) => `${method} ${path}`).sort(),
  );
  expect((await it.admin.get("/openapi.json")).body).toEqual(document);
});

test("from loopback, each operation needs a token, and just the rights that it names", async () => {
  const it = await node(expenses);
  const { runId } = await claim(it);
  // Only a decision gets as far as a real run, as its right depends on the request. Its digest is stale.
  const given = {
    runId,
    id: randomUUID(),
    name: "nobody",
    flow: "nobody",
    version: 1,
    body: { digest: "0".repeat(12) },
  };
  const revoked = await it.operator("revoked", ["view", "approve", "administer"]);
  await it.admin.send("DELETE", "/operators/revoked");
  const holders = [
    { who: "no token" },
    { who: "a wrong token", token: "wrong" },
    { who: "a revoked token", token: revoked.token },
    { who: "ADMIN_TOKEN", token: it.adminToken, rights: ["view", "administer"] },
  ];
  for (const right of ["view", "approve", "administer", "unrelated"])
    holders.push({ who: `only ${right}`, token: (await it.operator(right, [right])).token, rights: [right] });

  const [found, described] = [{}, {}];
  for (const operation of OPERATIONS) {
    for (const { who, token, rights } of holders) {
      const key = `${operation.operationId} with ${who}`;
      const response = await request(it, operation, token, given);
      await response.arrayBuffer();
      const { status } = response;
      expect(Object.keys(operation.responses), key).toContain(String(status));
      found[key] = status === 401 || status === 403 ? status : "let in";
      const enough = operation.security.some(({ bearer }) => bearer.every((one) => rights?.includes(one)));
      described[key] = !rights ? 401 : enough ? "let in" : 403;
    }
  }
  expect(found).toEqual(described);
});

test("a flow's own permission takes the place of approve", async () => {
  const it = await node(expenses);
  const [ann, bo, fay] = await Promise.all(
    Object.entries({ ann: "approve", bo: "approve", fay: "finance" }).map(([name, one]) =>
      it.operator(name, [one]),
    ),
  );
  const first = await claim(it, "$2,000");
  await bo.approve((await ann.approve(first)).body.request);
  const large = (await fay.get(`/approvals/${first.runId}`)).body;
  const answers = [
    await ann.get(`/approvals/${first.runId}`),
    await ann.approve(large),
    await fay.approve(large),
  ];
  expect(answers.map(({ status }) => status)).toEqual([403, 403, 200]);
});

/** Here an answer may have no field that the document lacks. */
const closed = JSON.parse(text, (_, it) =>
  it?.type === "object" && it.properties ? { additionalProperties: false, ...it } : it,
);
const isTime = (it) => !Number.isNaN(Date.parse(it));
const ajv = new Ajv2020({ strict: false, formats: { "date-time": isTime, date: isTime, uuid: true } });
ajv.addSchema({ $id: "api", components: closed.components, paths: closed.paths });

function expectToFit(value, ...place) {
  const pointer = place.map((it) => encodeURIComponent(String(it).replaceAll("/", "~1"))).join("/");
  const validate = ajv.getSchema(`api#/paths/${pointer}/schema`);
  validate(value);
  expect(validate.errors, `${place.join(" ")}: ${JSON.stringify(value)}`).toBeNull();
}

/** Asks by an operation's id, and holds the answer, and a request that succeeds, to the document. */
function checkedClient(server) {
  const succeeded = new Set();
  async function ask(id, status, given = {}, token = server.adminToken) {
    const operation = OPERATIONS.find(({ operationId }) => operationId === id);
    const place = [operation.path, operation.method.toLowerCase()];
    const response = await request(server, operation, token, given);
    const [type] = response.headers.get("content-type").split(";");
    const answer = type === "application/json" ? await response.json() : await response.text();
    expect(response.status, `${id}: ${answer.error}`).toBe(status);
    expect(Object.keys(operation.responses[status].content)).toContain(type);
    if (type === "application/json") expectToFit(answer, ...place, "responses", status, "content", type);
    if (!response.ok) return answer;
    succeeded.add(id);
    if (given.body) expectToFit(given.body, ...place, "requestBody", "content", "application/json");
    for (const [name, value] of Object.entries(given.query ?? {}))
      expectToFit(
        value,
        ...place,
        "parameters",
        operation.parameters.findIndex((it) => it.name === name),
      );
    return answer;
  }
  return { ask, succeeded };
}

const doubtful = defineFlow({
  name: "doubtful",
  effects: {
    send: effect(() => Promise.reject(new UnknownOutcomeError("No answer.")), { retry: { attempts: 1 } }),
  },
  machine: {
    initial: "sending",
    states: { sending: { invoke: { src: "send", onDone: "sent" } }, sent: { type: "final" } },
  },
});

const POLL = { name: "poll", questions: [{ text: "Tea or coffee?", choices: ["Tea", "Coffee"] }] };
const STUCK = { name: "stuck", machine: { initial: "here", states: { here: {}, nowhere: {} } } };

test("real answers of every operation fit the document", { timeout: 180_000 }, async () => {
  const flows = [{ flow: bank }, { flow: expenses, pageOnly: true }, { flow: doubtful, pageOnly: true }];
  const it = await rig(flows, "twilio", { RECORD_CALLS: "bank" });
  const { server } = it;
  const { ask, succeeded } = checkedClient(server);
  async function runOf(flow, ...inputs) {
    const { run, release } = await server.runtime.start(flow, {
      carrier: "test",
      callId: randomUUID(),
      from: "",
      to: "",
    });
    for (const input of [...inputs, { kind: "hangup", cause: "caller_hung_up" }]) {
      await server.runtime.idle();
      await run.record({ id: randomUUID(), source: "keypad", reason: "", correlationId: "", ...input });
    }
    release();
    return run.id;
  }

  const call = await it.answered();
  await call.keyIn("123456#");
  await call.keyIn("4321#");
  await call.turn(
    "Forty dollars from checking.",
    [act("CONFIRM")],
    [act("ORDER", { account: "checking", amount: "$40" })],
  );
  await call.keyIn("1");
  await call.keyIn("1");
  await call.phone.hangUp();
  await call.over();
  const [{ id, call: line }] = (
    await ask("listRuns", 200, { query: { live: false, limit: 5, since: "2020-01-01" } })
  ).runs;
  const { consents, effects } = await ask("getRunTimeline", 200, { id });
  expect([consents.length, effects.length > 2]).toEqual([2, true]);
  for (const name of [
    "getRun",
    "getRunRecord",
    "replayRun",
    "getRunAsTest",
    "getRecording",
    "getRecordingSound",
  ]) {
    await ask(name, 200, { id });
    await ask(name, 404, { id: randomUUID() });
  }
  for (const format of ["jsonl", "csv"]) await ask("exportRuns", 200, { query: { format } });
  await ask("listRuns", 400, { query: { limit: 0 } });
  await ask("getInsight", 200, { flow: "bank" });
  const fork = await ask("forkRun", 201, { id, body: { to: 2 } });
  await ask("getRunRecord", 200, { id: fork.id });
  await ask("startBrowserCall", 201, { body: { run: fork.id } });
  await ask("startBrowserCall", 409, { body: { run: id } });
  await ask("eraseRuns", 200, { body: { number: line.from } });

  const parked = await runOf(doubtful);
  await ask("getRunRecord", 200, { id: parked });
  await ask("getRunAsTest", 409, { id: parked });
  await ask("retryRun", 200, { id: parked });
  await ask("settleRun", 200, { id: parked, body: { done: { sent: true } } });
  await ask("settleRun", 409, { id: parked, body: { failed: "No." } });
  await ask("getRun", 200, { id: parked });

  const { token } = await ask("addOperator", 201, { body: { name: "ann" } });
  const runId = await runOf(expenses, {
    kind: "action",
    action: "CLAIM",
    params: { cents: "80", purpose: "a taxi" },
    turn: 1,
  });
  const [{ digest }] = (await ask("listApprovals", 200, { query: { limit: 1 } })).approvals;
  await ask("getApproval", 403, { runId }, (await addOperator(server, "outsider", ["other"])).token);
  await ask("approveRequest", 200, { runId, body: { digest, note: "Fine." } }, token);
  const body = { digest: (await ask("getApproval", 200, { runId })).digest };
  await ask("approveRequest", 422, { runId, body }, token);
  await ask("denyRequest", 200, { runId, body }, token);
  await ask("approveRequest", 409, { runId, body }, token);
  await ask("getApproval", 404, { runId });
  await ask("getRun", 200, { id: runId });
  await ask("getMe", 401, {}, "wrong");
  await ask("permitOperator", 200, { name: "ann", body: { permissions: ["view"] } });
  for (const name of ["listOperators", "rotateOperatorToken", "removeOperator", "getOperator"])
    await ask(name, 200, { name: "ann" });
  await ask("removeOperator", 409, { name: "ann" });

  await ask("previewSurvey", 200, { body: POLL });
  await ask("previewSurvey", 200, { body: { ...POLL, rules: ["Q9 = C1 => END"] } });
  await ask("publishFlow", 201, { body: POLL, query: { file: "poll.json" } });
  expect(await ask("publishFlow", 422, { body: STUCK })).toHaveProperty("report");
  await ask("listVersions", 200, { query: { name: "poll" } });
  for (const name of ["getVersion", "publishVersion", "exportAnswers"])
    await ask(name, 200, { name: "poll", version: "latest" });
  await ask("getChart", 200, { name: "bank", query: { expand: "true" } });
  for (const name of ["getCatalog", "getFirstFlow", "getMe", "getOpenApi"]) await ask(name, 200);

  it.carrier.connectTo(it.address);
  const placed = await ask("placeCall", 202, { body: { to: "+12025550177", from: "+12025550100" } });
  expect((await ask("getRun", 200, { id: placed.runId })).status).toBe("ringing");
  await (await it.carrier.ringing()).busy();

  expect(OPERATIONS.map(({ operationId }) => operationId).filter((one) => !succeeded.has(one))).toEqual([]);
});
