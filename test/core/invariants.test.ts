import { defineFlow, effect, saga } from "ringfence";
import { describe, expect, test } from "vitest";
import { assign } from "xstate";
import { pureRun } from "../support/pure-run.ts";
import { expectTypeErrors } from "../support/type-checks.ts";

const work = () => null;

/** Any action leads anywhere, so only the invariant under test holds a caller back. */
const open = (...invariants) =>
  defineFlow({
    name: "open",
    context: { who: "", cents: 0 },
    actions: { HALL: {}, VAULT: {}, PAY: {}, SHIP: {}, NAME: {}, RAISE: {}, DASH: {} },
    effects: { pay: effect(work), ship: saga().step("pack", work).step("post", work) },
    invariants,
    machine: {
      initial: "door",
      on: {
        HALL: ".hall",
        VAULT: ".vault",
        PAY: ".paying",
        SHIP: ".shipping",
        DASH: ".corridor",
        NAME: { actions: assign({ who: ({ context }) => (context.who ? "" : "someone") }) },
        RAISE: { actions: assign({ cents: 100 }) },
      },
      states: {
        door: {},
        hall: {},
        corridor: { always: { target: "hall", actions: assign({ who: "runner" }) } },
        vault: { initial: "outer", states: { outer: {} } },
        paying: { invoke: { src: "pay", onDone: "vault" } },
        shipping: { invoke: { src: "ship", onDone: "hall" } },
      },
    },
  });

/** Words in capitals are actions, and "done" ends the open effect. Gives the last step. */
function lastStep(rule, steps) {
  const run = pureRun(open(rule));
  for (const step of steps.split(" ")) {
    expect(run.last.verdict).toEqual({ accepted: true });
    if (step === "done") run.finish(null);
    else run.act(step);
  }
  return run.last;
}

test.each([
  [{ never: "vault", from: "door" }, "HALL VAULT", "VAULT", "it leads to vault"],
  [{ never: "hall", from: "corridor" }, "HALL", "DASH", "it leads to hall"],
  [{ never: "vault.outer", after: "hall" }, "VAULT HALL", "HALL PAY VAULT", "it leads to vault.outer"],
  [{ in: "hall", on: "DASH", leadsTo: ["vault", "door"] }, "DASH VAULT", "HALL DASH", "it leads to hall"],
  [{ in: "paying", on: "pay.done", leadsTo: ["hall"] }, "PAY VAULT", "PAY done", "it leads to vault.outer"],
  [{ in: "vault", requires: ["who"] }, "NAME VAULT", "VAULT", "who is not set in vault"],
  [{ in: "vault", requires: ["who"] }, "NAME VAULT HALL NAME", "NAME VAULT NAME", "who is not set in vault"],
  [{ in: "corridor", requires: ["who"] }, "NAME DASH", "DASH", "who is not set in corridor"],
  [
    { in: "hall", requires: ({ context }) => context.cents < 100 },
    "HALL",
    "RAISE HALL",
    "it is false in hall",
  ],
  [
    { effect: "pay", needs: ["NAME", "hall"] },
    "HALL NAME PAY done PAY",
    "NAME PAY",
    "pay starts without hall",
  ],
  [{ effect: "ship", needs: ["pay.done"] }, "PAY done SHIP", "PAY SHIP", "ship starts without pay.done"],
  [
    { each: "pay", needs: ["NAME"] },
    "NAME PAY done NAME PAY",
    "NAME PAY done PAY",
    "pay starts without NAME",
  ],
  [{ each: "ship", needs: ["SHIP"] }, "SHIP done done SHIP"],
  [{ atMostOnce: "ship" }, "SHIP done done", "SHIP done done SHIP", "this is the second time"],
  [{ atMostOnce: "RAISE" }, "RAISE HALL", "RAISE HALL RAISE", "this is the second time"],
  [{ atMostOnce: "hall" }, "HALL NAME", "HALL VAULT HALL", "this is the second time"],
  [
    { effect: "pay", needs: ["NAME"], when: ({ context }) => context.cents > 0 },
    "PAY",
    "RAISE PAY",
    "pay starts without NAME",
  ],
])("%j allows %s, and not %s", (rule, allowed, broken, how) => {
  expect(lastStep(rule, allowed).verdict).toEqual({ accepted: true });
  if (broken)
    expect(lastStep(rule, broken).verdict).toMatchObject({
      reason: "flow_error",
      hint: expect.stringContaining(how),
    });
});

describe("in a live run", () => {
  test("a request that would break one is refused, and starts nothing", () => {
    const run = pureRun(open({ effect: "pay", needs: ["NAME"] }));
    const before = run.snapshot;

    expect(run.act("PAY")).toMatchObject({ snapshot: JSON.parse(JSON.stringify(before)), commands: [] });
  });

  test("a fact that would break one parks the run", () => {
    const { snapshot } = lastStep({ never: "vault", from: "paying" }, "PAY done");

    expect(snapshot).toMatchObject({ status: "parked", value: "paying" });
  });

  test("starting over forgets what was earned, and not what has been done", () => {
    const earned = lastStep({ effect: "pay", needs: ["hall"] }, "HALL call.start_over PAY");
    const done = lastStep({ atMostOnce: "hall" }, "HALL call.start_over HALL");

    expect([earned.verdict.reason, done.verdict.reason]).toEqual(["flow_error", "flow_error"]);
  });

  test("a rule that is newer than the run asks nothing of its past", () => {
    const run = pureRun(open({ each: "pay", needs: ["NAME"] }));
    run.last = pureRun(open()).act("NAME");

    expect(run.act("PAY").verdict).toEqual({ accepted: true });
    run.finish(null);
    expect(run.act("PAY").verdict.reason).toBe("flow_error");
  });

  test("a condition that gives no plain answer is an error, and not a pass", () => {
    const { verdict } = lastStep({ in: "hall", requires: async () => false }, "HALL");

    expect(verdict.hint).toContain("must give true or false");
  });
});

test.each([
  [{ never: "valt", from: "door" }, 'invariants.0: "valt" is not a state.'],
  [{ effect: "pay", needs: ["NAEM"] }, '"NAEM" is not an event or a state.'],
  [{ effect: "pay", needs: [] }, "must not be empty"],
  [{ in: "hall", requires: ["whom"] }, '"whom" is not a context field.'],
  [{ in: "hall", on: "pay.ended", leadsTo: ["door"] }, '"pay.ended" is not an event.'],
  [{ atMostOnce: "pay", unless: () => true }, "unless"],
  [{ never: "vault" }, "must be one of { never, from }"],
])("%j is refused, as it would hold for ever", (rule, message) => {
  expect(() => open(rule)).toThrow(message);
});

test("a misspelt name in an invariant, or an outcome of the wrong shape, is a type error", () => {
  const sound = `
import { defineFlow, effect } from "ringfence";

const pay = effect((it: { cents: number }) => ({ paid: it.cents }), {
  outcomes: { whole: ({ cents }) => ({ paid: cents }), part: { paid: 1 } },
});

export default defineFlow({
  name: "till",
  context: { cents: 0 },
  actions: { PAY: {} },
  effects: { pay },
  invariants: [
    { effect: "pay", needs: ["PAY", "open.asking"] },
    { in: "paying", requires: ["cents"], when: ({ context }) => context.cents > 0 },
  ],
  machine: {
    initial: "open",
    states: {
      open: { initial: "asking", states: { asking: {} }, on: { PAY: "paying" } },
      paying: { invoke: { src: "pay", input: ({ context }) => context } },
    },
  },
});`;

  expectTypeErrors(sound, {
    effect: ['effect: "pay"', 'effect: "pya"'],
    action: ['["PAY",', '["PYA",'],
    state: ["open.asking", "open.askign"],
    field: ['["cents"]', '["cent"]'],
    condition: ["context.cents >", "context.cent >"],
    outcome: ["{ paid: 1 }", '{ paid: "1" }'],
  });
});
