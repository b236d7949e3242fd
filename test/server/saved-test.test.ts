import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { defineFlow } from "ringfence";
import { expect, onTestFinished, test, vi } from "vitest";
import bank from "../../machines/bank/flow.ts";
import clinic from "../../machines/clinic/flow.ts";
import refund from "../../machines/refund/flow.ts";
import { listingOf } from "../../src/cli/listing.ts";
import { readDefinition } from "../../src/data/index.ts";
import { PACKAGE_ROOT } from "../../src/host/package-files.ts";
import { callTool, takeAction } from "../../src/membrane/membrane.ts";
import { DAY_MS } from "../approvals/expenses.ts";
import { node } from "../approvals/node.ts";
import { act, eventually, rig } from "../support/rig.ts";
import { scratchFolder } from "../support/scratch.ts";

/** A developer's project, with its own copy of the shipped flows. The server takes it for its working folder. */
function project() {
  const cwd = scratchFolder();
  const alias = {
    "ringfence/agents": join(PACKAGE_ROOT, "src/agents/index.ts"),
    "ringfence/testing": join(PACKAGE_ROOT, "src/testing/index.ts"),
    ringfence: join(PACKAGE_ROOT, "src/index.ts"),
  };
  const config = { resolve: { alias }, cacheDir: "cache", test: { isolate: false, maxWorkers: 1 } };
  writeFileSync(join(cwd, "vitest.config.mjs"), `export default ${JSON.stringify(config)};`);
  cpSync(join(PACKAGE_ROOT, "machines"), join(cwd, "machines"), { recursive: true });
  symlinkSync(join(PACKAGE_ROOT, "node_modules"), join(cwd, "node_modules"));
  mkdirSync(join(cwd, "test"));
  const spy = vi.spyOn(process, "cwd").mockReturnValue(cwd);
  onTestFinished(() => spy.mockRestore());
  const fileOf = (path) => join(cwd, "machines", path);
  return {
    fileOf,
    listing: (flow) => ({ flow, file: fileOf(`${flow.name}/flow.ts`) }),
    save: (name, { source }) => writeFileSync(join(cwd, "test", `${name}.test.ts`), source),
    edit(path, from, to) {
      const source = readFileSync(fileOf(path), "utf8");
      expect(source).toContain(from);
      writeFileSync(fileOf(path), source.replace(from, to));
    },
    /** By each saved file's name: "passed", or why it failed. */
    async vitest() {
      const args = [
        "node_modules/vitest/vitest.mjs",
        "run",
        "--configLoader",
        "native",
        "--reporter",
        "json",
      ];
      await new Promise((resolve) =>
        execFile(
          process.execPath,
          [...args, "--outputFile", "report.json"],
          { cwd, env: {}, timeout: 100_000 },
          resolve,
        ),
      );
      const { testResults } = JSON.parse(readFileSync(join(cwd, "report.json"), "utf8"));
      return Object.fromEntries(
        testResults.map(({ name, status, message, assertionResults: [first] }) => [
          /(\w+)\.test\.ts$/.exec(name)[1],
          first?.failureMessages[0] ?? (message || status),
        ]),
      );
    },
  };
}

/** A call with no line, driven through the membrane. */
async function ring(it, name, placed) {
  const { runtime } = it;
  const details = { carrier: "test", callId: randomUUID(), from: "+12025550177", to: "+12025550100" };
  const { run, release } = await runtime.start(it.directory.named(name), details, placed);
  const fact = async (input) => {
    await run.record({ id: randomUUID(), source: "carrier", reason: "", correlationId: "", ...input });
    await runtime.idle();
  };
  const origin = (more) => ({ turn: run.view.turn, correlationId: "", ...more });
  const take = async (source, action, params = {}, more = {}) => {
    await takeAction(run, { id: randomUUID(), source, action, params, reason: "" }, origin(more));
    await runtime.idle();
  };
  return {
    run,
    fact,
    say: (...args) => take("model", ...args),
    key: (...args) => take("keypad", ...args),
    lookUp: (tool) => callTool(run, { id: randomUUID(), name: tool, arguments: "{}" }, origin()),
    async agree(action) {
      const { turn, readBack } = run.view;
      const played = [{ text: readBack.text, startedAt: 0, endedAt: 1 }];
      await fact({ kind: "heard", turn, digest: readBack.digest, played });
      const evidence = async () => ({ via: "keypad", key: "1", beganAt: 2, inReplyTo: "question" });
      await take("keypad", action, {}, { evidence });
    },
    async hangUp(cause = "caller_hung_up") {
      await fact({ kind: "hangup", cause });
      release();
    },
    ask: () => it.admin.get(`/runs/${run.id}/test`),
    async saved() {
      const { status, body } = await this.ask();
      expect([status, body.error]).toEqual([200, undefined]);
      return body;
    },
  };
}

async function signedIn(it) {
  const call = await ring(it, "bank");
  await call.say("SUBMIT_ID", { id: "123456" });
  await call.key("SUBMIT_PIN", { pin: "4321" });
  return call;
}

async function bankTests(it) {
  const first = await signedIn(it);
  await first.lookUp("getAccounts");
  await first.say("SELECT_ACCOUNT", { account: "checking" });
  await first.say("SUBMIT_AMOUNT", { amount: "forty dollars" }, { turn: 0 });
  await first.say("SUBMIT_AMOUNT", { amount: "$40" });
  await first.say("CONFIRM");
  await first.hangUp("stream_lost");

  const second = await signedIn(it);
  await second.key("RESUME");
  await second.agree("CONFIRM");
  await second.agree("ACCEPT_TERMS");
  expect(second.run.view.state).toBe("signedIn.transferred");
  await second.say("COMPLETE");
  await second.hangUp();
  return { dropped: await first.saved(), rungBack: await second.saved() };
}

async function refundTests(it) {
  const call = await ring(it, "refund");
  await call.key("SUBMIT_ORDER", { orderId: "2345" });
  await call.key("SUBMIT_ZIP", { zip: "94107" });
  await call.say("CLASSIFY", { reason: "damaged" });
  await it.clock.advance(45_000);
  await it.runtime.idle();
  await call.hangUp("flow_hung_up");
  const waiting = await call.saved();

  const supervisor = await it.operator("supervisor", ["approve"]);
  for (const verb of ["deny", "approve"]) {
    await supervisor[verb]((await supervisor.waiting())[0], "A regular.");
    await it.runtime.idle();
  }
  return { waiting, approved: await call.saved() };
}

/** A whole call, with a line and a model. */
async function clinicTest(listing) {
  const it = await rig([listing]);
  await it.server.recorded;
  const call = await it.answered();
  await call.turn("A check-up on Thursday at ten. I'm Jane Doe, born March fourth, 1985.", [
    act("BOOK", { service: "check-up", day: "Thursday", time: "ten" }),
    act("PATIENT", { name: "Jane Doe", birthDate: "March fourth nineteen eighty-five" }),
  ]);
  await call.turn("Yes, please.", [act("AGREE_TO_PLAN")]);
  await call.turn("That is all.", [act("END_CALL")]);
  await call.over();
  const headers = { authorization: `Bearer ${it.server.adminToken}` };
  return (await fetch(`${it.server.url}/api/runs/${(await it.runs())[0].id}/test`, { headers })).json();
}

async function surveyTest(it, name) {
  const call = await ring(it, name);
  await call.key("Q1_C2");
  await call.say("Q3_C1");
  await call.hangUp();
  return call.saved();
}

test("the tests of real runs pass, and fail once their flows are changed", { timeout: 240_000 }, async () => {
  const { fileOf, listing, save, edit, vitest } = project();
  const file = fileOf("survey/flow.yaml");
  const survey = {
    name: "survey",
    definition: readDefinition(readFileSync(file), file),
    registry: {},
    file,
  };
  const poll = { ...survey.definition.document, name: "poll" };
  const fileless = { name: "poll", definition: readDefinition(JSON.stringify(poll), "p.json"), registry: {} };
  const listings = [listing(bank), listing(refund), survey, fileless];
  const it = await node(listings.map((one, at) => ({ ...one, number: `+1202555011${at}` })));
  const saved = {
    ...(await bankTests(it)),
    ...(await refundTests(it)),
    clinic: await clinicTest(listing(clinic)),
    survey: await surveyTest(it, "survey"),
    poll: await surveyTest(it, "poll"),
  };
  for (const [name, test] of Object.entries(saved)) save(name, test);

  expect(saved.rungBack.fileName).toMatch(/^bank-[\da-f]{8}\.test\.ts$/);
  expect(saved.rungBack.source).toContain('import flow from "../machines/bank/flow.ts";');
  expect(saved.rungBack.source).toContain("lastCall: {");
  expect(saved.rungBack.source).not.toContain('"4321"');
  expect(saved.rungBack.notes).toContainEqual(expect.stringContaining("stand-in"));
  expect(saved.dropped.source).toContain(
    'expect(call.attempt("CONFIRM")).toMatchObject({ reason: "needs_consent" });',
  );
  expect(saved.dropped.source).toContain("{ stale: true }");
  expect(saved.waiting.source).toContain('.timeOut("awaitingApproval.onHold")');
  expect(saved.approved.source).toContain('.approve({ operator: "supervisor", note: "A regular." })');
  expect(saved.survey.source).toContain('new URL("../machines/survey/flow.yaml", import.meta.url)');
  expect(saved.poll.notes).toContainEqual(expect.stringContaining("the test has a copy of it"));
  expect(await vitest()).toEqual(Object.fromEntries(Object.keys(saved).map((name) => [name, "passed"])));

  edit("bank/actions.ts", "digits(6,", "digits(7,");
  edit("refund/flow.ts", "({ orderId, cents, approvedBy }),", "({ orderId, cents: cents + 1, approvedBy }),");
  edit("clinic/flow.ts", 'when: "past"', 'when: "future"');
  edit("survey/flow.yaml", "Q1 = C2", "Q1 = C3");
  expect(await vitest()).toEqual({
    dropped: expect.stringContaining("SUBMIT_ID was refused"),
    rungBack: expect.stringContaining("SUBMIT_ID was refused"),
    waiting: "passed",
    approved: expect.stringContaining("AssertionError"),
    clinic: expect.stringContaining("findPatient"),
    survey: expect.stringContaining("Q3_C1 was refused in q2"),
    poll: "passed",
  });
});

const DESK = `
import { date, defineFlow, effect, money, text, transferTo, UnknownOutcomeError } from "ringfence";
import { assign } from "xstate";

const file = effect(async ({ words }) => {
  if (words === "lost") throw new UnknownOutcomeError("No answer.");
  if (words.startsWith("bad")) throw new Error(words);
  return { words };
}, { retry: { attempts: 1 } });

export default defineFlow({
  name: "desk",
  timeZone: "UTC",
  inputs: { owed: money() },
  targets: { person: "+12025550199" },
  context: ({ input }) => ({ owed: input.owed ?? 0, words: "", day: "" }),
  actions: { NOTE: { params: { words: text() } }, DAY: { params: { day: date() } }, PERSON: {} },
  effects: { file },
  machine: {
    initial: "asking",
    states: {
      asking: {
        meta: { prompt: "Yes?" },
        on: {
          NOTE: { target: "filing", actions: assign({ words: ({ event }) => event.words }) },
          DAY: { actions: assign({ day: ({ event }) => event.day }) },
          PERSON: "connecting",
        },
      },
      filing: { invoke: { src: "file", input: ({ context }) => context, onDone: "asking", onError: "asking" } },
      connecting: { entry: transferTo("person"), on: { "call.transfer.busy": "asking" } },
    },
  },
});`;

function desk(path) {
  writeFileSync(path, DESK);
  return listingOf(path);
}

test("a caller's text, a placed call, the clock, a transfer, a settlement and a fork are all repeated", async () => {
  const { fileOf, save, vitest } = project();
  const it = await node([await desk(fileOf("desk.ts"))]);
  const awkward = [
    '"); throw new Error("ran"); ("',
    "`\x24{process.exit(1)}` \\ */ \u2028throw 1 \u202e",
    "// \x40vitest-environment jsdom // \x40module-tag slow import\x2emeta.env.X //# sourceMappingURL\x3dx",
    "bad 'news'\nthrow 2",
  ];
  const talk = await ring(it, "desk");
  for (const words of awkward) {
    await talk.say("NOTE", { words });
    await talk.say(words, JSON.parse('{ "__proto__": { "a b": 1 } }'));
    await talk.say(words, "no object");
    await talk.lookUp(words);
  }
  const text = await talk.saved();
  expect(text.source).not.toMatch(/[\u2028\u202e]/);
  save("text", text);

  const call = await ring(it, "desk", { runId: randomUUID(), input: { owed: 40_00 } });
  await it.clock.advance(DAY_MS);
  await call.say("DAY", { day: "tomorrow" });
  await call.say("PERSON");
  await call.fact({ kind: "transfer", key: call.run.snapshot.parting.key, outcome: "busy" });
  await call.say("NOTE", { words: "lost" });
  await eventually(() => call.run.snapshot.status === "parked");
  expect(await call.ask()).toMatchObject({
    status: 409,
    body: {
      error: expect.stringContaining("The outcome of file is unknown. Retry or settle the run first."),
    },
  });
  await call.hangUp();
  await it.admin.send("POST", `/runs/${call.run.id}/settle`, { done: { words: "found" } });
  const settled = await call.saved();
  expect(settled.source).toContain('day: "2030-01-03"');
  expect(settled.notes).toContainEqual(expect.stringContaining("was parked"));
  save("settled", settled);

  const fork = await it.admin.send("POST", `/runs/${call.run.id}/fork`, { to: 4 });
  save("fork", (await it.admin.get(`/runs/${fork.body.id}/test`)).body);
  expect(await vitest()).toEqual({ text: "passed", settled: "passed", fork: "passed" });
});

test("a data flow's test has its registry, and a copy of the document once the file has changed", async () => {
  const { fileOf, save, edit, vitest } = project();
  const machine = {
    initial: "ringing",
    states: {
      ringing: { invoke: { src: "bell", onDone: "rung", onError: "rung" } },
      rung: { type: "final" },
    },
  };
  writeFileSync(fileOf("chime.json"), JSON.stringify({ name: "chime", machine }));
  writeFileSync(
    fileOf("registry.ts"),
    'import { effect } from "ringfence";\nexport default { effects: { bell: effect(async () => 1) } };',
  );
  const it = await node([await listingOf(fileOf("chime.json"))]);
  const call = await ring(it, "chime");
  await it.runtime.idle();
  await call.hangUp();
  const read = await call.saved();
  expect(read.source).toContain('new URL("../machines/chime.json", import.meta.url), registry)');
  save("read", read);

  edit("chime.json", '"name"', '"title":"Chime","name"');
  const copied = await call.saved();
  expect(copied.source).not.toContain("chime.json");
  save("copied", copied);
  expect(await vitest()).toEqual({ read: "passed", copied: "passed" });
});

const door = (target, more = {}) =>
  defineFlow({
    name: "door",
    actions: { KNOCK: {} },
    machine: { initial: "shut", states: { shut: { on: { KNOCK: target } }, open: {}, ajar: {} } },
    ...more,
  });

test("a run that the served flow would not repeat is refused, with the cause", async () => {
  const before = await node([{ flow: door("open") }]);
  const call = await ring(before, "door");
  await call.say("KNOCK");
  await call.hangUp();
  const saved = await call.saved();
  expect(saved.notes).toContainEqual(expect.stringContaining("does not know the file of door"));

  const askOf = async (flow) => (await node(flow, { db: before.db })).admin.get(`/runs/${call.run.id}/test`);
  const refusal = (cause) => ({
    status: 409,
    body: { error: `This run cannot be saved as a test. ${cause}` },
  });
  expect(await askOf(door("ajar"))).toEqual(
    refusal('It does not come out the same: path[1] was "open", and is now "ajar".'),
  );
  expect(await askOf(door({ target: "open", guard: () => false }))).toMatchObject({
    status: 409,
    body: { error: expect.stringContaining("Step 2 cannot be repeated. KNOCK was refused in shut.") },
  });
  expect(await askOf(door("open", { name: "gate" }))).toEqual(refusal("door version 1 is not served here."));
  expect((await askOf(door("open", { version: 2 }))).body.notes).toContainEqual(
    expect.stringContaining("The run is of version 1. The test is of version 2"),
  );
  before.runtime.replace(door("ajar", { version: 2 }));
  expect((await call.ask()).status).toBe(409);
  for (const id of [randomUUID(), "nonsense"])
    expect((await before.admin.get(`/runs/${id}/test`)).status).toBe(404);
});
