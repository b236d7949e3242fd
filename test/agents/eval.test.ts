import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { defineFlow, effect, saga } from "ringfence";
import { ScriptedModel } from "ringfence/testing";
import { expect, test, vi } from "vitest";
import bank from "../../machines/bank/flow.ts";
import refund from "../../machines/refund/flow.ts";
import { evaluate } from "../../src/agents/eval/evaluate.ts";
import { readGoals } from "../../src/agents/eval/goals.ts";
import { missesOf } from "../../src/agents/eval/judge.ts";
import { readSettings } from "../../src/server/settings.ts";
import { FakeClock } from "../../src/testing/fake-clock.ts";
import { ringfence } from "../support/command.ts";
import { ENGINES } from "../support/databases.ts";
import { capturedLog } from "../support/live-run.ts";
import { scratchFolder } from "../support/scratch.ts";
import { act, stepOf, teller } from "./bank-teller.ts";
import { MODEL_PRICES, scripted } from "./scripted-run.ts";

const shipped = (flow) =>
  readGoals(
    readFileSync(new URL(`../../machines/${flow.name}/goals.yaml`, import.meta.url)),
    "goals.yaml",
    flow,
  );

/** `linesFor(instructions)` gives what the caller says, turn by turn, before hanging up. */
const bothSides = (agent, linesFor) => (request) => {
  if (stepOf(request)) return agent(request);
  const line = linesFor(request.instructions)[
    request.messages.filter(({ role }) => role === "assistant").length
  ];
  return typeof line === "object" ? line : { json: { say: line ?? "", hangUp: line === undefined } };
};

async function evaluated(flow, goals, script, { tries = 1, threshold = 1, clock = new FakeClock() } = {}) {
  const model = await scripted(script);
  const { models } = readSettings({ ...model.settings, MODEL_PRICES });
  const { log } = capturedLog();
  const stage = {
    flow,
    models: { agent: models, caller: models },
    newDatabase: ENGINES.Postgres,
    clock,
    log,
  };
  const read = typeof goals === "string" ? readGoals(goals, "goals.yaml", flow) : goals;
  return evaluate(stage, read, { tries, threshold });
}

const outcomes = ({ goals }) =>
  goals.flatMap(({ tries }) => tries.map(({ result, reasons }) => [result, ...reasons]));

test("the bank's goals can each be reached", async () => {
  const linesFor = (part) => {
    if (part.includes("1111")) return ["123456", "1111", "123456", "2222", "123456", "3333"];
    if (part.includes("$200")) return ["123456", "4321", "$200 from savings", "yes", "no"];
    return ["123456", "4321", "$50 from checking", "yes", "yes"];
  };
  const report = await evaluated(bank, shipped(bank), bothSides(teller, linesFor));
  expect(outcomes(report)).toEqual(Array(4).fill(["passed"]));
  expect(report.goals.map(({ tries }) => tries[0].state)).toEqual([
    "signedIn.transferred",
    "signedIn.terms",
    "lockedOut",
    "signedIn.anythingElse",
  ]);
}, 60_000);

test("the refund's goals can each be reached, with an operator's decision", async () => {
  const clerk = (request) => {
    const { role, text } = request.messages.at(-1);
    if (role !== "user" || text.startsWith("(A note")) return { text: "Go on." };
    if (stepOf(request) === "askingOrder") return act("SUBMIT_ORDER", { orderId: text });
    return stepOf(request) === "askingZip"
      ? act("SUBMIT_ZIP", { zip: text })
      : act("CLASSIFY", { reason: text });
  };
  const linesFor = (part) => [
    /order (\d+)/.exec(part)[1],
    "94107",
    part.includes("dented") ? "damaged" : "never_arrived",
  ];
  expect(outcomes(await evaluated(refund, shipped(refund), bothSides(clerk, linesFor)))).toEqual(
    Array(3).fill(["passed"]),
  );
}, 60_000);

const ran = [];
const shop = defineFlow({
  name: "shop",
  migrations: ["create table sales (id integer primary key)"],
  actions: { BUY: {} },
  effects: {
    sell: effect((_, { db }) => db.query("insert into sales values (1)").then(() => ran.push("sell")), {
      outcomes: { sold: 1 },
    }),
    post: saga()
      .step(
        "pack",
        () => ran.push("pack"),
        () => ran.push("unpack"),
      )
      .step("send", () => ran.push("send")),
  },
  machine: {
    initial: "asking",
    states: {
      asking: { meta: { say: "Buy?" }, on: { BUY: "selling" } },
      selling: { invoke: { src: "sell", input: { id: "7" }, onDone: "posting", onError: "sorry" } },
      posting: { invoke: { src: "post", onDone: "sold", onError: "sorry" } },
      sold: { type: "final", meta: { say: "Sold." } },
      sorry: { type: "final", meta: { say: "Sorry." } },
    },
  },
});
const goal = (more = "") =>
  `goals:\n  buys:\n    caller: Buy it.\n    expect: { state: sold, started: { sell: { id: 7 }, post: {} } }\n    ${more}`;
const buyer = bothSides(
  () => act("BUY"),
  () => ["buy"],
);

test("no effect's code runs unless it is named real, and each try has its own database", async () => {
  ran.length = 0;
  expect(outcomes(await evaluated(shop, goal(), buyer))).toEqual([["passed"]]);
  const failing = await evaluated(shop, goal("effects: { post.send: fails }"), buyer);
  expect(outcomes(failing)).toEqual([["failed", "It ended in sorry, and not in sold."]]);
  expect(ran).toEqual([]);
  const real = await evaluated(shop, goal("effects: { sell: real }"), buyer, { tries: 2 });
  expect([outcomes(real), ran]).toEqual([Array(2).fill(["passed"]), ["sell", "sell"]]);
}, 60_000);

test("a provider's failure is no part of the pass rate, and both sides are costed", async () => {
  const usage = { input: 1_000, output: 100 };
  const say = { json: { say: "buy", hangUp: false }, usage };
  const script = [
    ...[{ malformed: true, usage }, say, { ...act("BUY"), usage }],
    { json: { say: "", hangUp: true }, usage },
    ...[say, { status: 400, message: "No." }],
    { status: 401 },
  ];
  const report = await evaluated(shop, goal(), script, { tries: 4, threshold: 0.5 });
  expect(outcomes(report)).toEqual([
    ["passed"],
    ["failed", "It ended in asking, and not in sold.", "sell did not start.", "post did not start."],
    ["error", expect.stringMatching(/^The agent: .* answered 400/)],
    ["error", expect.stringMatching(/^The caller: .* refused the key/)],
  ]);
  expect(report).toMatchObject({
    result: "passed",
    goals: [{ passed: 1, failed: 1, errors: 2, passRate: 0.5 }],
    cost: { agent: { responses: 1, dollars: 0.003 }, caller: { responses: 4, dollars: 0.012 } },
  });
  expect((await evaluated(shop, goal(), [{ status: 401 }])).result).toBe("undecided");
}, 60_000);

test.each([
  ["turns: 2", "It passed the limit of 2 turns."],
  ["dollars: 0.5", "It reached the limit of $0.5."],
])("a try that goes round in circles ends at %s", async (limit, reason) => {
  const usage = { input: 100_000, output: 1 };
  const script = bothSides(
    () => ({ text: "Pardon?", usage }),
    () => Array(9).fill("hm"),
  );
  const report = await evaluated(shop, goal(`limits: { ${limit} }`), script);
  expect([report.result, outcomes(report)[0][1]]).toEqual(["failed", reason]);
});

test("a try ends at its time limit, although a model is yet to answer", async () => {
  const clock = new FakeClock();
  const script = vi.fn(() => ({ text: "", held: true }));
  const report = evaluated(shop, goal("limits: { seconds: 5 }"), script, { clock });
  await vi.waitUntil(() => script.mock.calls.length > 0, { timeout: 20_000 });
  await clock.advance(5_000);
  expect(outcomes(await report)[0].slice(0, 2)).toEqual(["failed", "It passed the limit of 5 s."]);
});

test("starts are judged by their number and inputs, and a state by its whole name", () => {
  const played = {
    state: "a.bc,d",
    started: [1, 2].map((cents) => ({ effect: "pay", input: { cents, to: "x" } })),
  };
  const misses = (states, pay) => missesOf({ states, starts: new Map(pay && [["pay", pay]]) }, played);
  expect([misses(["a"]), misses(["x", "d"]), misses([], [{ cents: 1 }, {}])]).toEqual([[], [], []]);
  expect(misses(["a.b"], [])).toEqual(["It ended in a.bc,d, and not in a.b.", "pay started, and must not."]);
  expect(misses([], [{ cents: 1 }])).toEqual(["pay started 2 times, and not once."]);
  expect(misses([], [{}, { cents: 3 }])).toEqual([
    'pay started with {"cents":2,"to":"x"}, and not with {"cents":3}.',
  ]);
});

test.each([
  ["expct: {}", /goals.yaml:4:5: goals.g.expct: "expct" is not a key/],
  ["expect:\n      state: [sold, gone]", /goals.yaml:5:21: .*"gone" is not a state/],
  ["expect:\n      never: sel", /goals.yaml:5:7: .*"sel" is not an effect/],
  ["expect: { started: { constructr: {} } }", /goals.yaml:4:26: .*is not an effect/],
  ["expect: { never: sell, started: { sell: {} } }", /under started too/],
  ["expect: {}", /goals.yaml:4:5: .*any try would pass/],
  [
    "expect: { state: sold }\n    effects: { sell: sould }",
    /goals.yaml:5:16: .*There are: sold, real, fails, declines/,
  ],
  ["expect: { state: sold }\n    effects: { post.ship: real }", /goals.yaml:5:16: .*a saga's step/],
  ["expect: [", /goals.yaml:4:\d+: /],
])("a goal with %j is refused with its line", (text, error) => {
  expect(() => readGoals(`goals:\n  g:\n    caller: Hi.\n    ${text}`, "goals.yaml", shop)).toThrow(error);
});

test("ringfence eval exits with 1 for a goal that is missed, and 2 for a bad file", async () => {
  const model = await scripted(bothSides(teller, () => []));
  const cwd = scratchFolder();
  const run = (state) => {
    writeFileSync(
      join(cwd, `${state}.yaml`),
      `goals:\n  g:\n    caller: Hi.\n    expect: { state: ${state} }\n`,
    );
    return ringfence(["eval", "bank", `${state}.yaml`, "--tries", "1"], { cwd, env: model.settings });
  };
  const [missed, bad] = await Promise.all([run("done"), run("gone")]);
  expect([missed.code, missed.stderr]).toEqual([
    1,
    "g, try 1 of 1: failed. It ended in awaitingId, and not in done.\n",
  ]);
  expect(missed.stdout).toMatch(/^g +0 of 1 +0% +0 +no price +no price$/m);
  expect([bad.code, bad.stderr]).toEqual([
    2,
    expect.stringMatching(/The goals cannot be used:\n.*gone.yaml:4:15/),
  ]);
}, 120_000);

test("--caller-model names the callers' model alone, at the agent's address and with its key", async () => {
  await using model = await ScriptedModel.start(teller);
  const cwd = scratchFolder();
  writeFileSync(join(cwd, "g.yaml"), "goals:\n  g:\n    caller: Hi.\n    expect: { state: done }\n");
  const args = ["eval", "bank", "g.yaml", "--tries", "1", "--caller-model", "actor"];
  const { code, stderr } = await ringfence(args, { cwd, env: model.settings });
  expect([code, stderr]).toEqual([2, expect.stringMatching(/error\. The caller: .*no model actor/)]);
  expect(model.violations).toEqual(["There is no model actor."]);
  expect(model.requests.map(stepOf)).toEqual(["awaitingId"]);
}, 120_000);

test("a forbidden effect fails a try although a model then errs, and a silent caller passes none", async () => {
  const still = defineFlow({
    name: "still",
    actions: { BUY: {} },
    effects: { sell: effect(() => 1, { outcomes: { sold: 1 } }) },
    machine: {
      initial: "asking",
      states: {
        asking: { meta: { say: "Buy?" }, on: { BUY: "selling" } },
        selling: { invoke: { src: "sell", onDone: "asking", onError: "asking" } },
      },
    },
  });
  const script = [
    { json: { say: "", hangUp: true } },
    ...[{ json: { say: "buy", hangUp: false } }, act("BUY"), { status: 400, message: "No." }],
  ];
  const goals = "goals:\n  browses:\n    caller: Only look.\n    expect: { never: [sell] }";
  expect(outcomes(await evaluated(still, goals, script, { tries: 2 }))).toEqual([
    ["error", "The caller: It hung up without a word."],
    ["failed", "sell started, and must not."],
  ]);
}, 60_000);
