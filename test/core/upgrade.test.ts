import { defineFlow, effect, saga } from "ringfence";
import { describe, expect, test } from "vitest";
import { assign } from "xstate";
import { step } from "../../src/core/step.ts";
import { pureRun } from "../support/pure-run.ts";

const nothing = () => {};
const same = (run) => run;
const to = (state) => () => ({ state });
const sagaOf = (...names) => names.reduce((it, name) => it.step(name, nothing, nothing), saga());
const NOW = 50_000;

const version = (number, states, rest = {}) =>
  defineFlow({
    name: "shop",
    version: number,
    context: { total: 1 },
    actions: { GO: {} },
    effects: { pay: effect(nothing) },
    machine: { initial: Object.keys(states)[0], states },
    ...rest,
  });
const first = (states, rest) => pureRun(version(1, states, rest));
const second = (states, upgrade = same, rest = {}) =>
  version(2, states, { upgrades: { 1: upgrade }, ...rest });

/** Gives the upgraded run, or the hint of its refusal. */
function upgraded({ snapshot }, flow) {
  const input = { kind: "upgrade", from: 1, to: flow.version, at: NOW, correlationId: "" };
  const result = step(flow, snapshot, input);
  if (result.verdict.accepted) return Object.assign(pureRun(flow), { last: result });
  expect(result.snapshot).toBe(snapshot);
  return result.verdict.hint;
}

test("upgrades apply in a chain, and run no entry action", () => {
  const upgrades = {
    1: ({ context }) => ({ state: "b", context: { total: context.total * 100 } }),
    2: (run) => ({ state: `${run.state}2` }),
  };
  const b2 = { entry: assign({ total: 0 }), initial: "x", states: { x: {} } };
  const run = upgraded(first({ a: {} }), version(3, { b2 }, { upgrades }));
  expect([run.state, run.snapshot.context, run.last.commands]).toEqual(["b2.x", { total: 100 }, []]);
});

test("an upgrade may change what it is given", () => {
  const old = first({ a: {} });
  const run = upgraded(
    old,
    second({ a: {} }, ({ context }) => void Object.assign(context, { total: 2 })),
  );
  expect([old.snapshot.context.total, run.snapshot.context.total]).toEqual([1, 2]);
});

test.each([
  [same, /There is no state "gone"/],
  [to("b,c"), /cannot be in b and c at once/],
  [to("over"), /cannot end a run/],
  [to("waiting"), /would wait for pay, which was never started/],
  [to("loading"), /would wait for pay/],
  [to("loading.back"), /There is no state "loading.back"/],
  [() => ({ state: "c", context: {} }), /needs \{total\}/],
  [() => ({ state: "b", context: { at: new Date(0) } }), /context\.at is a Date/],
  [({ context }) => ({ ...context, state: "b" }), /upgrades\.1 must give \{ state, context \}/],
  [async () => ({ state: "b" }), /cannot be async/],
  [() => "b", /upgrades\.1 must give/],
  [() => JSON.parse(""), /JSON/],
])("the upgrade %s is refused, and changes nothing", (upgrade, hint) => {
  const states = {
    b: {},
    c: { meta: { say: "{total}" } },
    waiting: { invoke: { src: "pay", onDone: "b" } },
    loading: {
      invoke: { src: "pay", onDone: ".y" },
      initial: "x",
      states: { x: {}, y: {}, back: { type: "history" } },
    },
    over: { type: "final" },
  };
  expect(upgraded(first({ gone: {} }), second(states, upgrade))).toMatch(hint);
});

test.each([
  [{ upgrades: { 3: same } }, /upgrades\.3: it must start from a version below 3/],
  [{ upgrades: { 1: same } }, /upgrades\.1: there is no upgrade from 2 to follow it/],
  [{ upgrades: { v2: same } }, /listed under the version that it starts from/],
  [{ upgrades: { 2: {} } }, /upgrades\.2: must be a function/],
])("the definition %j is refused", (rest, message) => {
  expect(() => version(3, { a: {} }, rest)).toThrow(message);
});

test("each parallel region keeps its state, and a new one starts in its first", () => {
  const region = { initial: "x", states: { x: { on: { GO: "y" } }, y: {} } };
  const old = first({ both: { type: "parallel", states: { a: region, b: {} } } });
  old.act("GO");
  const run = upgraded(old, second({ both: { type: "parallel", states: { a: region, b: {}, c: region } } }));
  expect(run.state).toBe("both.a.y,both.b,both.c.x");
});

test.each([
  ["y", "form.y"],
  ["renamed", "form.x"],
])("history that names a state which is now %s leads to %s", (name, expected) => {
  const states = (last) => ({
    form: {
      initial: "x",
      states: { x: { on: { GO: last } }, [last]: {}, back: { type: "history" } },
      on: { GO: "help" },
    },
    help: { on: { GO: "form.back" } },
  });
  const old = first(states("y"));
  old.act("GO");
  old.act("GO");
  const run = upgraded(old, second(states(name)));
  run.act("GO");
  expect(run.state).toBe(expected);
});

test("a required text is heard again", () => {
  const old = first({ a: { meta: { say: "Old terms.", mustHear: true } } });
  old.hear();
  expect(upgraded(old, second({ a: { meta: { say: "New terms.", mustHear: true } } })).view.heard).toBe(
    false,
  );
});

describe("a timer", () => {
  const deadlines = ({ snapshot }) => Object.values(snapshot.timers).map(({ dueAt }) => dueAt);
  const fire = (run) => run.send({ kind: "timer", key: Object.keys(run.snapshot.timers)[0] });
  const count = { actions: assign({ total: 2 }) };

  test.each([
    ["keeps its deadline in a renamed state", { 1000: "c" }, [1_000]],
    ["starts again when its delay changes", { 2000: "c" }, [NOW + 2_000]],
    ["goes with its after", {}, []],
  ])("%s", (_, after, expected) => {
    const run = upgraded(
      first({ a: { after: { 1000: "c" } }, c: {} }),
      second({ b: { after }, c: {} }, to("b")),
    );
    expect(deadlines(run)).toEqual(expected);
    fire(run);
    expect(run.state).toBe(expected.length > 0 ? "c" : "b");
  });

  test.each([count, { guard: () => false, target: "b" }, ".y"])(
    "that has fired (%j) is not set again",
    (then) => {
      const states = { a: { after: { 1000: then }, initial: "x", states: { x: {}, y: {} } }, b: {} };
      const old = first(states);
      fire(old);
      expect(deadlines(upgraded(old, second(states)))).toEqual([]);
    },
  );

  test("that stays in its state starts again if it was open and its delay changes", () => {
    const run = upgraded(first({ a: { after: { 1000: count } } }), second({ a: { after: { 2000: count } } }));
    expect(deadlines(run)).toEqual([NOW + 2_000]);
  });

  test("is not taken by a new one with the same delay", () => {
    const states = (after) => ({
      a: { after, initial: "x", states: { x: { after: { 1000: "y" } }, y: {} } },
      b: {},
    });
    const run = upgraded(first(states({})), second(states({ 1000: "b" })));
    fire(run);
    expect([run.state, deadlines(run)]).toEqual(["a.y", [NOW + 1_000]]);
  });
});

describe("an effect", () => {
  const paying = (name) => ({ [name]: { invoke: { src: "pay", onDone: "paid" } }, paid: {} });

  test("keeps its key in a renamed state, and is not started again", () => {
    const run = upgraded(first(paying("a")), second(paying("b"), to("b")));
    expect(run.last.commands).toEqual([]);
    run.finish(null, "1:pay");
    expect(run.state).toBe("paid");
  });

  test("of a parked run is carried too", () => {
    const old = first(paying("a"));
    old.send({ kind: "effect", key: "1:pay", outcome: { status: "unknown" } });
    const run = upgraded(old, second(paying("b"), to("b")));
    expect([run.snapshot.status, run.snapshot.effects]).toEqual(["parked", {}]);
    run.send({ kind: "unpark", settled: { key: "1:pay", outcome: { status: "done", output: null } } });
    expect(run.state).toBe("paid");
  });

  test("that a parent has finished with is not waited for", () => {
    const states = { a: { invoke: { src: "pay", onDone: ".y" }, initial: "x", states: { x: {}, y: {} } } };
    const old = first(states);
    old.finish();
    expect(upgraded(old, second(states)).state).toBe("a.y");
  });

  test("must be invoked by the new state", () => {
    expect(upgraded(first(paying("a")), second({ a: {} }))).toMatch(/the new state does not invoke it/);
  });

  test.each([
    [effect(nothing), /pay's send is under way, and this version lacks it/],
    [sagaOf("hold", "wire"), /this version lacks it/],
    [sagaOf("check", "hold", "send"), /other steps before it/],
    [sagaOf("send", "hold"), /other steps before it/],
  ])("that is a saga must keep the steps behind it: %#", (pay, hint) => {
    const old = first(paying("a"), { effects: { pay: sagaOf("hold", "send") } });
    old.finish();
    expect(upgraded(old, second(paying("a"), same, { effects: { pay } }))).toMatch(hint);
  });

  test("that is a saga may gain steps ahead", () => {
    const old = first(paying("a"), { effects: { pay: sagaOf("hold", "send") } });
    old.finish();
    const run = upgraded(old, second(paying("a"), same, { effects: { pay: sagaOf("hold", "send", "fee") } }));
    expect(run.finish().commands).toMatchObject([{ kind: "start_effect", key: "1:pay:fee" }]);
  });
});
