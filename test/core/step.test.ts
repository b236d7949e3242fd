import { defineFlow, digits, effect, money, say } from "ringfence";
import { describe, expect, test } from "vitest";
import { assign, enqueueActions, raise, sendParent, setup } from "xstate";
import { pureRun } from "../support/pure-run.ts";

const flowOf = (machine, rest = {}) =>
  defineFlow({
    name: "test",
    actions: { GO: {}, BACK: {}, PAY: { params: { amount: money() } } },
    effects: { pay: effect(() => {}) },
    context: { amount: 0, note: null },
    machine: { initial: Object.keys(machine.states)[0], ...machine },
    ...rest,
  });

const paying = flowOf({
  states: {
    asking: { on: { PAY: { target: "paying", actions: assign({ amount: ({ event }) => event.amount }) } } },
    paying: {
      invoke: { src: "pay", input: ({ context }) => context.amount, onDone: "paid", onError: "asking" },
      on: { BACK: "asking" },
    },
    paid: { type: "final" },
  },
});

describe("actions", () => {
  test("a guard refuses with the flow's own reason, and changes nothing", () => {
    const guard = ({ event }) => event.amount <= 5_000;
    const meta = { refusal: "The limit is above {amount:money}." };
    const run = pureRun(flowOf({ states: { a: { on: { PAY: { guard, meta, target: "b" } } }, b: {} } }));
    const before = run.snapshot;
    expect(run.act("PAY", { amount: "50.01" })).toEqual({
      snapshot: before,
      verdict: { accepted: false, reason: "guard_refused", hint: "The limit is above $0.00." },
      commands: [],
      entered: [],
    });
    expect(run.act("PAY", { amount: "50" }).entered).toEqual(["b"]);
  });

  test("one answer cannot fill two questions", () => {
    const run = pureRun(flowOf({ states: { a: { on: { GO: "b" } }, b: { on: { GO: "c" } }, c: {} } }));
    const { turn } = run.view;
    run.act("GO", {}, { turn });
    expect(run.act("GO", {}, { turn }).verdict.reason).toBe("stale");
    expect(run.state).toBe("b");
  });

  test("a parent's action is open to its children, unless one forbids it", () => {
    const states = { open: { on: { GO: "closed" } }, closed: { on: { BACK: {} } } };
    const run = pureRun(
      flowOf({ states: { parent: { initial: "open", states, on: { BACK: "out" } }, out: {} } }),
    );
    expect(run.view.actions.map(({ name }) => name)).toEqual(["GO", "BACK"]);
    run.act("GO");
    expect(run.act("BACK").verdict).toMatchObject({ reason: "not_allowed_here" });
  });

  test.each([
    ["throws", assign(() => JSON.parse("{")), /JSON/],
    ["stores a Date", assign({ note: () => new Date(0) }), /context\.note is a Date/],
    ["stores NaN", assign({ amount: () => Number.NaN }), /context\.amount is NaN/],
    ["says an unset field", say("It is {note}."), /needs \{note\}/],
    ["spawns", assign(({ spawn }) => void spawn("pay") ?? {}), /spawn needs live actors/],
    [
      "sends to a parent",
      enqueueActions(({ enqueue }) => enqueue(sendParent({ type: "x" }))),
      /parent|live actors/,
    ],
    ["runs a side effect", enqueueActions(({ enqueue }) => enqueue(() => {})), /would never run/],
  ])("an action whose code %s is refused, and the run goes on", (_, actions, hint) => {
    const run = pureRun(
      flowOf({ states: { a: { on: { GO: { target: "b", actions }, BACK: "b" } }, b: {} } }),
    );
    expect(run.act("GO").verdict).toEqual({
      accepted: false,
      reason: "flow_error",
      hint: expect.stringMatching(hint),
    });
    expect(run.act("BACK").verdict.accepted).toBe(true);
  });

  test("an endless chain of transitions is refused instead of hanging", () => {
    const run = pureRun(
      flowOf({ states: { a: { on: { GO: "b" } }, b: { always: "c" }, c: { always: "b" } } }),
    );
    expect(run.act("GO").verdict.hint).toMatch(/Infinite loop/);
  });
});

describe("effects", () => {
  test("an invoke becomes a command that carries its input and its cause", () => {
    expect(pureRun(paying).act("PAY", { amount: "10" }).commands).toMatchObject([
      { kind: "start_effect", key: "1:pay", name: "pay", input: 1_000, correlationId: "c1" },
    ]);
  });

  test("the result of an abandoned effect cannot complete a later one", () => {
    const run = pureRun(paying);
    run.act("PAY", { amount: "10" });
    expect(run.act("BACK").commands).toEqual([{ kind: "stop_effect", key: "1:pay" }]);
    run.act("PAY", { amount: "999" });
    expect(run.finish(null, "1:pay").verdict.reason).toBe("late");
    expect(run.state).toBe("paying");
    expect(run.finish(null, "2:pay").snapshot.status).toBe("done");
  });

  test("a state that is entered and left in one step starts nothing", () => {
    const passing = { invoke: { src: "pay" }, after: { 10: "a" }, always: "c" };
    const { commands, entered } = pureRun(
      flowOf({ states: { a: { on: { GO: "b" } }, b: passing, c: {} } }),
    ).act("GO");
    expect([commands, entered]).toEqual([[], ["b", "c"]]);
  });

  test("an unknown outcome parks the run, and is never taken for a failure", () => {
    const run = pureRun(paying);
    run.act("PAY", { amount: "10" });
    run.send({ kind: "effect", key: "1:pay", outcome: { status: "unknown" } });
    expect([run.snapshot.status, run.state, run.view.actions]).toEqual(["parked", "paying", []]);
  });

  test("a failure that the flow does not handle parks the run", () => {
    const run = pureRun(flowOf({ states: { a: { invoke: { src: "pay", onDone: "b" } }, b: {} } }));
    const { verdict } = run.send({
      kind: "effect",
      key: "1:pay",
      outcome: { status: "failed", error: "No funds" },
    });
    expect([run.snapshot.status, verdict.hint]).toEqual(["parked", "No funds"]);
  });
});

describe("timers", () => {
  const waiting = {
    a: { on: { GO: "b" } },
    b: { after: { 5000: "c" }, on: { GO: { target: "b", reenter: true } } },
    c: {},
  };

  test("a delay becomes a deadline from the input's time, and re-entry replaces it", () => {
    const run = pureRun(flowOf({ states: waiting }));
    expect(run.act("GO").commands).toMatchObject([{ kind: "start_timer", key: "1:timer", dueAt: 6_000 }]);
    expect(run.act("GO").commands).toMatchObject([
      { kind: "stop_timer", key: "1:timer" },
      { kind: "start_timer", key: "2:timer", dueAt: 7_000 },
    ]);
    expect(run.send({ kind: "timer", key: "1:timer" }).verdict.reason).toBe("late");
    expect(run.send({ kind: "timer", key: "2:timer" }).entered).toEqual(["c"]);
  });

  test("a delayed raise is a timer too", () => {
    const entry = raise({ type: "tick" }, { delay: 50 });
    const run = pureRun(flowOf({ states: { a: { entry, on: { tick: "b" } }, b: {} } }));
    expect(run.act("tick").verdict.reason).toBe("unknown_action");
    expect(run.send({ kind: "timer", key: "1:timer" }).entered).toEqual(["b"]);
  });

  test("a hang-up drops the timers, unless the flow takes call.ended", () => {
    const plain = pureRun(flowOf({ states: waiting }));
    plain.act("GO");
    expect(plain.hangUp()).toMatchObject({
      snapshot: { status: "abandoned" },
      commands: [{ kind: "stop_timer" }],
    });

    const lingering = pureRun(flowOf({ on: { "call.ended": ".b" }, states: waiting }));
    expect(lingering.hangUp()).toMatchObject({
      snapshot: { status: "active" },
      commands: [{ kind: "start_timer" }],
    });
    expect(lingering.act("GO").verdict.reason).toBe("not_allowed_here");
  });
});

describe("the view", () => {
  test("merges meta from parent to child and across regions, and reveals nothing else", () => {
    const region = (name, meta) => ({ initial: name, states: { [name]: { meta } } });
    const run = pureRun(
      flowOf({
        type: "parallel",
        initial: undefined,
        meta: { instructions: "Root." },
        states: {
          left: {
            ...region("one", { instructions: "One.", reveal: ["amount"] }),
            meta: { say: "From the parent." },
          },
          right: region("two", { instructions: "Two.", say: "You owe {amount:money}." }),
        },
      }),
    );
    expect(run.view).toMatchObject({
      state: "left.one,right.two",
      instructions: "Root.\nOne.\nTwo.",
      say: "From the parent. You owe $0.00.",
    });
    expect(run.view.context).toEqual({ amount: 0 });
  });

  test("exact words in one region do not silence another region's prompt", () => {
    const states = {
      notice: { meta: { say: "Calls are recorded." } },
      form: { meta: { prompt: "Which day?" } },
    };
    const run = pureRun(flowOf({ type: "parallel", initial: undefined, states }));
    expect(run.view.say).toBe("Calls are recorded. Which day?");
  });

  test("a parent's effect does not hold up its child's question", () => {
    const states = { asking: { meta: { prompt: "Go on?" } } };
    const parent = { invoke: { src: "pay" }, on: { GO: "over" }, initial: "asking", states };
    expect(pureRun(flowOf({ states: { parent, over: {} } })).view.working).toBe(false);
  });

  test("work in the background does not ask the open question again", () => {
    const talk = {
      initial: "asking",
      states: { asking: { meta: { say: "Well?" }, on: { GO: "over" } }, over: {} },
    };
    const work = { initial: "busy", states: { busy: { invoke: { src: "pay", onDone: "idle" } }, idle: {} } };
    const run = pureRun(flowOf({ type: "parallel", initial: undefined, states: { talk, work } }));
    const { turn, working } = run.view;
    run.finish(null);
    expect([working, run.view.turn, run.state]).toEqual([false, turn, "talk.asking,work.idle"]);
  });
});

test("history survives storage", () => {
  const states = { one: { on: { GO: "two" } }, two: {}, last: { type: "history" } };
  const run = pureRun(
    flowOf({
      states: { form: { initial: "one", states, on: { BACK: "aside" } }, aside: { on: { GO: "form.last" } } },
    }),
  );
  for (const action of ["GO", "BACK", "GO"]) run.act(action);
  expect(run.state).toBe("form.two");
});

test.each([
  ["on entry", { entry: "greet" }],
  ["on exit", { exit: "greet", always: "c" }],
  ["in a transition", { always: { target: "c", actions: { type: "greet" } } }],
  ["by enqueue", { entry: enqueueActions(({ enqueue }) => enqueue("greet")) }],
])("a say that setup() has named is spoken %s", (_where, b) => {
  const machine = setup({ actions: { greet: say("Hello, {who}.") } }).createMachine({
    context: { who: "there" },
    initial: "a",
    states: { a: { on: { GO: "b" } }, b, c: {} },
  });
  const run = pureRun(defineFlow({ name: "built", actions: { GO: {} }, machine }));
  expect(run.act("GO").commands).toContainEqual({ kind: "say", text: "Hello, there." });
});

test("a machine built with setup() keeps its named guards, actions and delays", () => {
  const machine = setup({
    guards: { matches: ({ context, event }) => event.id === context.id },
    actions: { count: assign({ tries: ({ context }) => context.tries + 1 }) },
    delays: { patience: 1_234 },
  }).createMachine({
    context: { id: "12", tries: 0 },
    initial: "a",
    states: {
      a: { after: { patience: "b" }, on: { TRY: [{ guard: "matches", target: "b" }, { actions: "count" }] } },
      b: {},
    },
  });
  const run = pureRun(
    defineFlow({ name: "built", actions: { TRY: { params: { id: digits(2) } } }, machine }),
  );
  expect(run.last.commands).toMatchObject([{ dueAt: 1_234 }]);
  expect(run.act("TRY", { id: "99" }).snapshot.context.tries).toBe(1);
  expect(run.act("TRY", { id: "12" }).entered).toEqual(["b"]);
});
