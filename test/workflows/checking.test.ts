import { defineFlow, digits, effect, hangUp, integer, saga, say, secret, text } from "ringfence";
import { child } from "ringfence/agents";
import { paths, scenario } from "ringfence/testing";
import { expect, test } from "vitest";
import { assign, enqueueActions } from "xstate";
import { z } from "zod";
import { checkFlow } from "../../src/check/check.ts";
import { reportText } from "../../src/check/report-text.ts";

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
