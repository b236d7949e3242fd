import { DeclinedError, defineFlow, effect, saga } from "ringfence";
import { describe, expect, test } from "vitest";
import { assign } from "xstate";
import { workOf } from "../../src/core/saga.ts";
import { pureRun } from "../support/pure-run.ts";

const nothing = () => {};
const TRIP = saga()
  .step("flight", nothing, nothing)
  .step("email", nothing)
  .step("hotel", nothing, nothing)
  .step("car", nothing, nothing);

function tripFlow({ input = { city: "Oslo" }, onError = true, ...rest } = {}) {
  const refused = {
    target: "refused",
    actions: assign({ result: ({ event: { error } }) => [error.message, error instanceof DeclinedError] }),
  };
  return defineFlow({
    name: "trip",
    context: { result: null },
    actions: { BOOK: {}, LEAVE: {}, END: {} },
    effects: { trip: TRIP },
    machine: {
      initial: "idle",
      on: { END: ".over" },
      states: {
        idle: { on: { BOOK: "booking" } },
        booking: {
          on: { LEAVE: "idle" },
          after: { 9000: "idle" },
          invoke: {
            src: "trip",
            input,
            onDone: { target: "booked", actions: assign({ result: ({ event }) => event.output }) },
            ...(onError && { onError: refused }),
          },
        },
        booked: {},
        refused: {},
        over: { type: "final" },
      },
    },
    ...rest,
  });
}

function booking(options) {
  const flow = tripFlow(options);
  const run = pureRun(flow);
  run.act("BOOK");
  const open = () => Object.keys(run.snapshot.effects);
  const end = (outcome) => run.send({ kind: "effect", key: open()[0], outcome });
  return { flow, run, open, end, fail: (more) => end({ status: "failed", error: "Full.", ...more }) };
}

const FIRST = "2:trip";

test("each step gets the outputs before it, and onDone gets them all", () => {
  const { flow, run, open } = booking();
  for (const output of ["F", "E", "H"]) run.finish(output);
  const before = { flight: "F", email: "E", hotel: "H" };
  expect(workOf(flow, run.snapshot.effects[open()[0]]).input).toEqual({ city: "Oslo", ...before });
  run.finish("C");
  expect([run.state, run.snapshot.context.result, open()]).toEqual(["booked", { ...before, car: "C" }, []]);
});

test.each([
  [0, []],
  [1, ["flight"]],
  [2, ["flight"]],
  [3, ["hotel", "flight"]],
])("a failure after %i steps undoes %j, and only then reaches onError", (done, undone) => {
  const { run, open, fail } = booking();
  for (let count = 0; count < done; count++) run.finish(count);
  fail({ cause: "declined" });
  for (const name of undone) {
    expect([run.state, open()]).toEqual(["booking", [`${FIRST}:${name}:undo`]]);
    run.finish();
  }
  expect([run.state, run.snapshot.context.result, open()]).toEqual(["refused", ["Full.", true], []]);
});

test("a second result for a step is late, and moves nothing", () => {
  const { run, open } = booking();
  run.finish("F");
  expect(run.finish("F", `${FIRST}:flight`).verdict.reason).toBe("late");
  expect(open()).toEqual([`${FIRST}:email`]);
});

test("a saga with no onError is undone before its run is parked", () => {
  const { run, fail } = booking({ onError: false });
  run.finish();
  fail();
  expect(run.snapshot.status).toBe("active");
  run.finish();
  expect(run.snapshot.status).toBe("parked");
});

test.each(["LEAVE", "END"])("a saga goes on after %s, and the machine is not told how it ends", (action) => {
  const { run, open, fail } = booking();
  run.finish();
  run.act(action);
  const { state } = run;
  expect(run.view.working).toBe(false);
  fail();
  expect(open()).toEqual([`${FIRST}:flight:undo`]);
  run.finish();
  expect([run.state, run.snapshot.context.result, open()]).toEqual([state, null, []]);
});

test("a saga that was left cannot complete the one that follows it", () => {
  const { run, open } = booking();
  run.act("LEAVE");
  run.act("BOOK");
  for (const name of ["flight", "email", "hotel", "car"]) run.finish(name, `${FIRST}:${name}`);
  expect([run.state, open()]).toEqual(["booking", ["4:trip:flight"]]);
});

test.each([
  ["text", /its input must be an object/],
  [{ hotel: "Grand" }, /a step and an input named hotel/],
])("the input %j is refused before anything starts", (input, hint) => {
  const { run } = booking({ input });
  expect([run.state, run.last.verdict.hint]).toEqual(["idle", expect.stringMatching(hint)]);
});

describe("a step whose outcome is unknown", () => {
  function parked() {
    const it = booking();
    it.run.finish("F");
    it.end({ status: "unknown" });
    const unpark = (settled) => it.run.send({ kind: "unpark", operator: "on-call", settled });
    return { ...it, unpark, settle: (outcome, key = `${FIRST}:email`) => unpark({ key, outcome }) };
  }

  test("parks the run and undoes nothing", () => {
    const { run } = parked();
    expect(run.last.verdict).toMatchObject({ reason: "outcome_unknown", hint: /trip's email/ });
    expect([run.snapshot.status, run.snapshot.effects, run.snapshot.timers]).toEqual(["parked", {}, {}]);
  });

  test("is tried again by an operator, and the run's timers keep their deadlines", () => {
    const { unpark } = parked();
    expect(unpark().commands).toMatchObject([
      { kind: "start_effect", key: `${FIRST}:email`, attempt: 2, doubtful: true },
      { kind: "start_timer", dueAt: 10_000 },
    ]);
    expect(unpark().verdict.hint).toBe("This run is active, not parked.");
  });

  test.each([
    [{ status: "done", output: "E" }, "hotel"],
    [{ status: "failed", error: "Bounced." }, "flight:undo"],
  ])("settled as %j after the caller has left starts %s alone", (outcome, next) => {
    const { run, settle } = parked();
    run.hangUp();
    expect(settle(outcome).commands).toMatchObject([{ kind: "start_effect", key: `${FIRST}:${next}` }]);
    expect([run.snapshot.status, run.snapshot.caller]).toEqual(["active", "gone"]);
  });

  test("cannot be settled under another key", () => {
    const { run, settle } = parked();
    expect(settle({ status: "done", output: 1 }, "constructor").verdict.hint).toContain(`${FIRST}:email`);
    expect(run.snapshot.status).toBe("parked");
  });
});

test.each([
  [saga(), /trip\.steps: a saga needs a step/],
  [saga().step("a", nothing).step("a", nothing), /two have the same name/],
  [saga().step("a:b", nothing), /named with letters and digits/],
  [saga().step("a"), /steps\.0\.run: wrap it in effect\(\)/],
  [saga().step("a", nothing, "refund"), /steps\.0\.undo: wrap it in effect\(\)/],
  [saga({ timeoutMs: 0 }).step("a", nothing), /steps\.0\.run\.timeoutMs/],
  [saga({ retries: 1 }).step("a", nothing), /retries: write retry: \{ attempts \}/],
  [effect(nothing, { attempts: 1 }), /trip\.attempts: write retry/],
  [effect(undefined), /trip\.run: must be a function/],
  [effect(nothing, { retry: { attempts: 0 } }), /trip\.retry\.attempts/],
  [effect(nothing, { retry: { attempt: 1 } }), /Unrecognized key: "attempt"/],
  [effect(nothing, { retry: { when: true } }), /retry\.when: must be a function/],
  [effect(nothing, { retry: false }), /trip\.retry: /],
])("a faulty effect is refused by name: %j", (trip, message) => {
  expect(() => tripFlow({ effects: { trip } })).toThrow(message);
});
