import { defineFlow } from "ringfence";
import { planner } from "ringfence/agents";
import { expect, test } from "vitest";
import flow from "../../machines/planner/flow.ts";
import { checkFlow } from "../../src/check/check.ts";
import { act } from "./bank-teller.ts";
import { scripted, scriptedRun } from "./scripted-run.ts";

const WISH = { wish: "Something with eggs" };
const SUPPER = [
  act("BUY", { item: "eggs" }),
  act("BUY", { item: "butter" }),
  act("COOK", { dish: "omelette" }),
  act("SERVE"),
];
const SERVED = { status: "done", output: { dish: "omelette", centsSpent: 7_00 } };

async function planning(script, environment) {
  const model = await scripted(script);
  const run = await scriptedRun(flow, model, WISH, environment);
  const picks = async () =>
    (await run.journal())
      .filter(({ input }) => input.source === "model")
      .map(({ input, verdict }) => `${input.action ?? input.tool} ${verdict.reason ?? "accepted"}`);
  return { ...run, model, picks };
}

const lastTold = ({ messages }) => JSON.parse(messages.at(-1).text);

test("illegal picks are refused, journalled and told back, and the plan goes on", async () => {
  const [first, ...rest] = SUPPER;
  const illegal = [act("SERVE"), first, act("BUY", { item: "truffle" }), act("xstate.done.state.deciding")];
  const { model, result, picks, usage, snapshot } = await planning([
    { calls: [{ name: "getRecipes" }] },
    ...illegal,
    ...rest,
  ]);
  expect(await result()).toEqual(SERVED);
  expect((await picks()).slice(0, 5)).toEqual([
    "getRecipes accepted",
    "SERVE guard_refused",
    "BUY accepted",
    "BUY guard_refused",
    "xstate.done.state.deciding unknown_action",
  ]);
  expect(model.requests[0].tools).toEqual(["get_current_state", "take_action", "getRecipes"]);
  expect(model.requests.slice(1, 5).map(lastTold)).toMatchObject([
    { result: { prices: { eggs: 400 } } },
    { success: false, hint: "Nothing is cooked yet." },
    { success: true },
    { hint: "That is in the pantry already, or costs more than the $6.00 left." },
  ]);
  expect(model.requests[3].instructions).toMatch(
    /"centsLeft":600,"pantry":\["eggs"\].*Steps left, with this one: 5/s,
  );
  const rows = await usage();
  expect(rows.map(({ state }) => state)).toEqual(Array(8).fill("deciding.asking"));
  expect((await snapshot()).context.planner).toMatchObject({
    steps: 8,
    micros: rows.reduce((sum, it) => sum + it.micros, 0),
  });
});

test("malformed arguments, unknown tools and idle replies each spend a step, until none is left", async () => {
  const { model, result, picks } = await planning([
    { calls: [{ name: "take_action", args: '{"action": "BU' }] },
    act("BUY", { item: "caviar\0" }),
    { calls: [{ name: "shell", args: [1] }] },
    { calls: [{ name: "get_current_state" }, ...SUPPER[0].calls] },
    { malformed: true },
    { text: "" },
    ...Array(2).fill({ text: "Thinking." }),
  ]);
  expect(await result()).toEqual({
    status: "failed",
    error: "Nothing was served. The budget of 8 steps is spent.",
  });
  expect(await picks()).toEqual([" unknown_action", "BUY invalid_params", "shell unknown_tool"]);
  expect(model.requests).toHaveLength(8);
  expect(lastTold(model.requests[4]).availableActions).toEqual(["BUY", "COOK", "SERVE"]);
  expect(model.requests[7].messages.at(-1).text).toMatch(/cost a step/);
});

test.each([
  [{ input: 70_000, output: 0 }, 2, "The budget of $0.25 is spent."],
  [{ input: 0, output: 0 }, 1, "The model reported no usage, so the cost budget cannot be kept."],
])("refused picks that use %j end the loop by its cost", async (usage, requests, why) => {
  const { model, result } = await planning(() => ({ ...act("SERVE"), usage }));
  expect((await result()).error).toBe(`Nothing was served. ${why}`);
  expect(model.requests).toHaveLength(requests);
});

test("a model with no price is not asked under a cost budget", async () => {
  const { model, result } = await planning([], { MODEL_PRICES: "{}" });
  expect((await result()).error).toMatch(/needs a price for scripted.*MODEL_PRICES/);
  expect(model.requests).toEqual([]);
});

test("a rate limit is waited out, and spends no step", async () => {
  const { first, result, snapshot } = await planning([{ status: 429, retryAfter: 7 }, ...SUPPER]);
  await first.quiet();
  await first.pass(6_999);
  expect(await result()).toBeUndefined();
  await first.pass(1);
  expect(await result()).toEqual(SERVED);
  expect((await snapshot()).context.planner.steps).toBe(4);
});

test.each([1, 2, 3, 4, 5, 6, 7, 8, 9, 10])(
  "after a crash at boundary %i, no pick is applied twice",
  async (count) => {
    const replies = [act("SERVE"), ...SUPPER];
    const { model, first, node, result, picks, db, snapshot } = await planning(({ index, messages }) => ({
      ...replies[messages.filter(({ role }) => role === "tool").length],
      held: index === 0,
    }));
    await model.request(0);
    first.killAt(count);
    model.release();
    await first.died;
    const second = node();
    for (let round = 0; round < 3 && !(await result(second)); round++) {
      await second.pass(200_000);
      await second.recover();
    }
    expect(await result(second)).toEqual(SERVED);
    expect(await picks()).toEqual([
      "SERVE guard_refused",
      "BUY accepted",
      "BUY accepted",
      "COOK accepted",
      "SERVE accepted",
    ]);
    expect(await db.query("select item from planner_purchases order by 1")).toEqual([
      { item: "butter" },
      { item: "eggs" },
    ]);
    expect((await snapshot()).context.planner.steps).toBe(5);
  },
);

test("its invariants hold against any picks, and not once a guard is gone", async () => {
  expect((await checkFlow(flow)).findings).toEqual([]);
  const { machine } = flow.definition;
  const { deciding } = machine.states;
  const on = { ...deciding.on, SERVE: "served" };
  const states = { ...machine.states, deciding: { ...deciding, on } };
  const { findings } = await checkFlow(defineFlow({ ...flow.definition, machine: { ...machine, states } }));
  expect(findings).toMatchObject([
    { kind: "broken_invariant", message: expect.stringContaining("is served") },
  ]);
}, 60_000);

test.each([undefined, { steps: 0 }, { steps: 1.5 }, { steps: 1, dollars: 0 }, { steps: 1, dollars: "1" }])(
  "a budget of %j is refused",
  (budget) => expect(() => planner({ budget })).toThrow(/budget\./),
);
