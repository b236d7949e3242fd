import { defineFlow, digits, effect, hangUp, integer, saga, say, secret, text } from "ringfence";
import { agent, chartering, child, planner } from "ringfence/agents";
import { paths, scenario } from "ringfence/testing";
import { expect, test } from "vitest";
import { assign, enqueueActions } from "xstate";
import { z } from "zod";
import { describeRegistry } from "../../src/agents/charter/describe-registry.ts";
import { checkFlow } from "../../src/check/check.ts";
import { reportText } from "../../src/check/report-text.ts";
import { flowOf, readDefinition } from "../../src/data/index.ts";

const END = { type: "final" };
const alone = (states, more = {}) =>
  defineFlow({ name: "alone", calls: false, ...more, machine: { initial: Object.keys(states)[0], states } });
const found = async (flow) =>
  (await checkFlow(flow)).findings.map(({ kind, message }) => `${kind}: ${message}`);

test.each([
  ["meta.say", { meta: { say: "Hello." } }],
  ["meta.mustHear", { meta: { say: "Hello.", mustHear: true } }],
  ["meta.prompt", { meta: { prompt: "Well?" } }],
  ["say()", { entry: say("Hello.") }],
  ["hangUp()", { after: { 5: { actions: hangUp() } } }],
  ["say()", { entry: enqueueActions(({ enqueue }) => enqueue(say("Hello."))) }],
  ["call.ended", { on: { "call.ended": "end" } }],
  ["targets", {}, { targets: { person: "+15555550100" } }],
  ["forms", {}, { forms: {} }],
  ["actions.YES.consent", {}, { actions: { YES: { consent: true } } }],
  ["actions.PIN.params.pin: a secret", {}, { actions: { PIN: { params: { pin: secret(digits(4)) } } } }],
])("%s is refused by name", (what, first, more) => {
  expect(() => alone({ first, end: END }, more)).toThrow(
    `${what} needs a caller, and this flow has calls: false.`,
  );
});

test("what belongs to a flow with no call is refused in one with calls", () => {
  expect(() => alone({ end: END }, { calls: true, endless: true })).toThrow(
    "endless is for a flow with calls: false",
  );
  expect(() => alone({ end: { ...END, meta: { fails: "No." } } }, { calls: true })).toThrow(
    "meta.fails is for",
  );
  expect(() => alone({ first: { meta: { fails: "No." } } })).toThrow("belongs on a top-level final state");
  expect(() => child(alone({ end: END }, { calls: true }))).toThrow("child() takes a flow");
});

test("a state from which nothing can happen is a dead end, and a run that gets there is abandoned", async () => {
  const flow = alone({ first: { after: { 5: "stuck" } }, stuck: {} }, { endless: true });
  expect(await found(flow)).toEqual([expect.stringContaining("dead_end: In stuck nothing more can happen.")]);
  expect(scenario(flow).wait(5).status).toBe("abandoned");
});

test("a flow that goes round for ever is sound only when it says so", async () => {
  const states = { tick: { after: { 5: "tock" } }, tock: { after: { 5: "tick" } } };
  expect(await found(alone(states))).toEqual([expect.stringContaining("set endless: true")]);
  expect(await found(alone(states, { endless: true }))).toEqual([]);
});

test("a first state that waits for an operator needs a time limit", async () => {
  const first = { meta: { approval: { title: "Go" } }, on: { "operator.approved": "end" } };
  expect(await found(alone({ first, end: END }))).toEqual([expect.stringContaining("no_time_limit")]);
});

const sorter = (schema = z.string(), name = "sorter") =>
  alone(
    {
      waiting: {
        after: { 5: [{ guard: ({ context }) => context.count > 7, target: "many" }, { target: "few" }] },
      },
      many: { ...END, entry: assign({ size: "many" }) },
      few: { ...END, entry: assign({ size: "few" }) },
    },
    {
      name,
      inputs: { count: integer({ min: 1, max: 99 }) },
      context: ({ input }) => ({ count: input.count, size: "" }),
      output: { schema, from: ({ size }) => size },
    },
  );

test("inputs are tried around the flow's thresholds, and an output that does not fit is found", async () => {
  expect(
    paths(sorter())
      .map(({ run }) => run().result.output)
      .sort(),
  ).toEqual(["few", "many"]);
  const report = await checkFlow(sorter(z.literal("few")));
  expect(report.findings).toMatchObject([
    {
      message: expect.stringContaining("The output does not fit its schema"),
      test: expect.stringContaining("{ input: { count: 99 } }"),
    },
  ]);
  expect(reportText(report)).toContain("The shortest run that shows it");
});

const parentOf = (flow, input) =>
  alone(
    {
      sorting: {
        invoke: {
          src: "sort",
          input,
          onDone: [{ guard: ({ event }) => event.output === "many", target: "many" }, { target: "few" }],
          onError: "few",
        },
      },
      many: END,
      few: END,
    },
    { effects: { sort: child(flow) } },
  );

test("a parent is checked with the outputs that its child can give for the input", async () => {
  expect(await found(parentOf(sorter(), { count: 8 }))).toEqual([]);
  expect(await found(parentOf(sorter(), { count: 7 }))).toEqual([
    expect.stringContaining("No run reaches many"),
  ]);
  expect(scenario(parentOf(sorter(), { count: 8 })).settle().state).toBe("many");
});

test("a handoff is checked at both ends", async () => {
  expect(await found(parentOf(sorter(), { count: 100 }))).toContainEqual(
    expect.stringMatching(
      /^bad_handoff: sorting gives sort an input that it refuses. sorter cannot start. The count/,
    ),
  );
  expect(await found(parentOf(sorter(z.literal("many")), { count: 8 }))).toEqual([
    expect.stringMatching(/^flow_error: In the child flow sorter: .*The output does not fit/),
  ]);
});

test("a child that writes may not be left unnoticed, be a saga's step, or share a name", async () => {
  const writer = alone(
    { writing: { invoke: { src: "write", onDone: "end", onError: "end" } }, end: END },
    { name: "writer", inputs: { note: text() }, effects: { write: effect(() => null) } },
  );
  const waiting = {
    invoke: { src: "it", input: { note: "Hi" }, onDone: "end", onError: "end" },
    after: { 5: "end" },
  };
  expect(await found(alone({ waiting, end: END }, { effects: { it: child(writer) } }))).toEqual([
    expect.stringContaining("dropped_result"),
  ]);
  expect(() => alone({ end: END }, { effects: { it: saga().step("one", child(writer)) } })).toThrow(
    "cannot be a step of a saga",
  );
  expect(() => parentOf(sorter(z.string(), "alone"))).toThrow('Two different flows are named "alone"');
});

const invoking = (src, onDone, onError = onDone, input = {}) => ({ invoke: { src, input, onDone, onError } });
const above = (name, flow, input, options) =>
  alone(
    { first: invoking("it", "end", "end", input), end: END },
    { name, effects: { it: child(flow, options) } },
  );

test("a child is checked with the input that its parent gives, at any depth", async () => {
  const KIND = "wire";
  const isWire = (kind) => kind === KIND;
  const takesKind = { inputs: { kind: text() }, context: ({ input }) => input };
  const invariants = [{ name: "no wires", in: "sent", requires: ({ context }) => !isWire(context.kind) }];
  const sender = alone(
    { first: { after: { 5: "sent" } }, sent: END },
    { name: "sender", ...takesKind, invariants },
  );
  const middle = alone(
    { first: invoking("it", "end", "end", ({ context }) => context), end: END },
    { name: "middle", ...takesKind, effects: { it: child(sender) } },
  );
  const both = alone(
    {
      first: invoking("near", "next", "next", { kind: "card" }),
      next: invoking("far", "end", "end", { kind: KIND }),
      end: END,
    },
    { effects: { near: child(sender), far: child(middle) } },
  );
  const broken = [expect.stringMatching(/^broken_invariant: In the child flow sender: .*no wires/)];
  expect(await found(above("top", sender, { kind: "card" }))).toEqual([]);
  expect(await found(above("top", sender, { kind: KIND }))).toEqual(broken);
  expect(await found(above("top", sender, { kind: KIND }, { outcomes: { sent: null } }))).toEqual(broken);
  expect(await found(both)).toEqual(broken);
});

test("a child's search that the parent's input cuts short proves nothing", async () => {
  const LONG = "long";
  const goesOn = ({ kind, count }) => kind === LONG && count < 100;
  const again = { guard: ({ context }) => goesOn(context), reenter: true, target: "first" };
  const counter = alone(
    {
      first: {
        entry: assign({ count: ({ context }) => context.count + 1 }),
        after: { 5: [again, { target: "end" }] },
      },
      end: END,
    },
    { name: "counter", inputs: { kind: text() }, context: ({ input }) => ({ ...input, count: 0 }) },
  );
  const parent = alone(
    { first: invoking("it", "good", "bad", { kind: LONG }), good: END, bad: END },
    { effects: { it: child(counter) } },
  );
  expect(await checkFlow(parent, { maxConfigurations: 50 })).toMatchObject({
    sound: false,
    findings: [{ kind: "cut_short", message: expect.stringContaining("In the child flow counter") }],
    search: { complete: false },
  });
  expect(await found(parent)).toEqual([]);
});

test("an action is a way out only where something can send it", async () => {
  const stuck = (state) => [
    expect.stringMatching(`^dead_end: .*In ${state} nothing more can happen.*planner`),
  ];
  const idle = alone({ first: { on: { GO: "end" } }, end: END }, { actions: { GO: {} } });
  expect(await found(idle)).toEqual(stuck("first"));
  expect(await found(above("top", idle))).toEqual(stuck("first"));

  const { context, effect: plan, state } = planner({ budget: { steps: 3 } });
  const planned = (second) =>
    alone(
      {
        first: { ...state("plan"), on: { GO: "second" }, onDone: "end" },
        second: { ...second, on: { GO: "end" } },
        end: END,
      },
      { context, effects: { plan }, actions: { GO: {} } },
    );
  expect(await found(planned({}))).toEqual(stuck("second"));
  expect(await found(planned({ ...state("plan"), onDone: "end" }))).toEqual([]);

  const takenUp = alone({ first: { on: { TAKE_UP: "end" } }, end: END }, { actions: chartering().actions });
  expect(await found(takenUp)).toEqual([]);
  expect(() => child(takenUp)).toThrow("no command sends TAKE_UP to one");
});

test("a flow with calls has no planner, and a data flow has no child", () => {
  const { effect: plan } = planner({ budget: { steps: 1 } });
  expect(() => alone({ end: END }, { calls: true, effects: { plan } })).toThrow(
    "effects.plan: a planner is for a flow with calls: false.",
  );
  const registry = { effects: { sort: child(sorter()), plan, write: effect(() => null) } };
  const naming = (src) => () => {
    const machine = { initial: "first", states: { first: invoking(src, "end"), end: END } };
    return flowOf(readDefinition(JSON.stringify({ name: "data", machine }), "flow.json"), registry);
  };
  expect(naming("sort")).toThrow('"sort" runs a child flow, which only a flow in TypeScript can have.');
  expect(naming("plan")).toThrow('"plan" runs a planner');
  expect(naming("write")).not.toThrow();
  expect(JSON.parse(describeRegistry(registry)).effects).toMatchObject([{ name: "write" }]);
});

const ask = agent({ instructions: "Go.", input: z.object({}), output: z.object({}), outcomes: { said: {} } });
const inner = (name, states) => child(alone({ ...states, end: END }, { name, effects: { ask } }));
const EFFECTS = {
  ask,
  read: effect(() => null, { readOnly: true }),
  hasty: inner("hasty", { first: invoking("ask", "end") }),
  patient: inner("patient", { first: invoking("ask", "rest"), rest: { after: { 5: "end" } } }),
  failing: inner("failing", {
    first: invoking("ask", "rest", "failed"),
    rest: { after: { 5: "end" } },
    failed: { ...END, meta: { fails: "No." } },
  }),
};
const AGAIN = { target: "first", reenter: true };
const rest = { after: { 5: "first" } };
const approving = { ...rest, meta: { approval: { title: "Again" } }, on: { "operator.approved": "first" } };

test.each([
  ["asks at once", true, { first: invoking("ask", AGAIN) }],
  ["asks at once after a failure", true, { first: invoking("ask", "rest", AGAIN), rest }],
  ["has a timer of no length", true, { first: invoking("ask", "rest"), rest: { after: { 0: "first" } } }],
  ["asks between other effects", true, { first: invoking("read", "next"), next: invoking("ask", "first") }],
  ["asks in a child", true, { first: invoking("hasty", AGAIN) }],
  ["has a child that fails before it waits", true, { first: invoking("failing", AGAIN) }],
  ["rests after that failure", false, { first: invoking("failing", AGAIN, "rest"), rest }],
  ["waits in a child", false, { first: invoking("ask", "next"), next: invoking("patient", "first") }],
  ["rests", false, { first: invoking("ask", "rest"), rest }],
  ["waits for an operator", false, { first: invoking("ask", "approving"), approving }],
  ["asks only on its way in", false, { before: invoking("ask", "first"), first: invoking("read", AGAIN) }],
])("an endless flow that %s has an unpaced loop: %s", async (_, unpaced, states) => {
  expect(await found(alone(states, { endless: true, effects: EFFECTS }))).toEqual(
    unpaced ? [expect.stringMatching(/^unpaced_loop: From first /)] : [],
  );
});

test("a hang-up leaves a parent the timer that bounds its child", () => {
  const flow = alone(
    { first: { ...invoking("it", "end"), after: { 60000: "late" } }, late: END, end: END },
    { calls: true, effects: { it: EFFECTS.patient } },
  );
  expect(scenario(flow).hangUp().wait(60_000).state).toBe("late");
});
