import { date, defineFlow, effect, integer, money, say, text } from "ringfence";
import { scenario } from "ringfence/testing";
import { expect, test } from "vitest";
import { assign, enqueueActions, raise, setup } from "xstate";
import { checkFlow } from "../../src/check/check.ts";
import { asks, flowOf, invoking, kindsIn, terms, write } from "./tiny-flows.ts";

const actions = { GO: {}, END: {} };
const effects = { write };
const kept = (field) => assign({ [field]: ({ event }) => event.it });
const taking = (it) => ({ GO: { params: { it } }, END: { key: "*" } });
const region = (states, more = {}) => ({ initial: Object.keys(states)[0], states, ...more });
const finishing = (invoke) => ({ run: { invoke: { onDone: "ok", ...invoke } }, ok: { type: "final" } });
const needsEnd = { effects, invariants: [{ effect: "write", needs: ["END"] }] };

const FAULTY = [
  [
    "a trap, in a flow that opens through an always",
    "dead_end",
    flowOf({ first: { always: "a" }, a: asks({ GO: "trap", END: "done" }), trap: asks({}) }, { actions }),
  ],
  [
    "a trap, in a flow with two languages",
    "dead_end",
    flowOf(
      { a: asks({ GO: "trap", END: "done" }), trap: asks({}) },
      { actions, translations: { es: { "Well?": "¿Y bien?", go: "siga", end: "fin" } } },
    ),
    { detours: 1 },
  ],
  [
    "another effect's result, under the same invoke id",
    "broken_invariant",
    flowOf(
      {
        a: asks({ GO: "verifying", END: "greeting" }),
        verifying: invoking("verify", { id: "work", onDone: "b" }),
        greeting: invoking("greet", { id: "work", onDone: "b" }),
        b: invoking("write"),
      },
      {
        actions,
        effects: { verify: write, greet: write, write },
        invariants: [{ effect: "write", needs: ["verify.done"] }],
      },
    ),
  ],
  [
    "a ring-back that skips a step, for a large amount only",
    "broken_invariant",
    flowOf(
      {
        who: asks({ END: { target: "a", actions: assign({ id: "ada" }) } }),
        a: asks({
          GO: { target: "b", actions: kept("cents") },
          "call.rang_back": {
            guard: ({ event }) => event.state === "b",
            target: "paying",
            actions: assign({ cents: ({ event }) => event.context.cents }),
          },
        }),
        b: asks({ END: [{ guard: ({ context }) => context.cents >= 500_00, target: "code" }, "paying"] }),
        code: asks({ END: "paying" }),
        paying: invoking("write"),
      },
      {
        actions: taking(money()),
        context: { id: "", cents: 0 },
        identity: ({ id }) => id,
        effects,
        invariants: [{ effect: "write", needs: ["code"], when: ({ context }) => context.cents >= 500_00 }],
      },
    ),
  ],
  ...["silence", "stream_lost", "no_answer"].map((cause) => [
    `a write when the call ends with ${cause}`,
    "broken_invariant",
    flowOf(
      {
        a: asks({
          END: "b",
          "call.voicemail": "done",
          "call.ended": { guard: ({ event }) => event.cause === cause, target: "b" },
        }),
        b: invoking("write"),
      },
      { actions: { END: {} }, ...needsEnd },
    ),
  ]),
  ...[{ atMostOnce: "GO" }, { in: "c", on: "GO", leadsTo: ["done"] }].map((rule) => [
    `a raised event that breaks ${Object.keys(rule)}`,
    "broken_invariant",
    flowOf(
      {
        a: asks({ GO: "b", "call.start_over": {} }),
        b: asks({ END: "c", "call.start_over": {} }),
        c: { entry: raise({ type: "GO" }), on: { GO: "d" } },
        d: asks({ END: "done", "call.start_over": {} }),
      },
      { actions, invariants: [rule] },
    ),
  ]),
  [
    "a write that repeats after a yes to something else",
    "reused_consent",
    flowOf(
      {
        a: terms("b"),
        b: terms("joining", "JOIN"),
        joining: invoking("join", { onDone: "paying" }),
        paying: invoking("write", { onDone: "c" }),
        c: asks({ GO: "paying", END: "done" }),
      },
      {
        actions: { ...actions, YES: { consent: true }, JOIN: { consent: { effects: ["join"] } } },
        effects: { write, join: write },
      },
    ),
  ],
  ...[
    ["a date at the far end", date({ when: "future" }), ({ context }) => context.it.startsWith("2031")],
    ["a kept number that a guard equals", integer({ max: 20 }), ({ context }) => context.it === 8],
  ].map(([name, value, guard]) => [
    name,
    "broken_invariant",
    flowOf(
      {
        a: asks({ GO: { target: "b", actions: kept("it") }, END: "c" }),
        b: { always: [{ guard, target: "c" }, "done"] },
        c: invoking("write"),
      },
      { actions: taking(value), context: { it: null }, ...needsEnd },
    ),
  ]),
  [
    "a threshold in an assign",
    "broken_invariant",
    flowOf(
      {
        a: asks({
          GO: { target: "b", actions: assign({ odd: ({ event }) => event.it > 700 && event.it < 702 }) },
          END: "c",
        }),
        b: { always: [{ guard: ({ context }) => context.odd, target: "c" }, "done"] },
        c: invoking("write"),
      },
      { actions: taking(integer()), context: { odd: false }, ...needsEnd },
    ),
  ],
  [
    "a result that an enqueued assign reads",
    "undeclared_outcomes",
    flowOf(
      {
        a: invoking("write", {
          onDone: {
            target: "done",
            actions: enqueueActions(({ enqueue }) => enqueue.assign({ it: ({ event }) => event.output })),
          },
        }),
      },
      { actions: {}, context: { it: null }, effects },
    ),
  ],
  [
    "a failure in one region, where only another parks",
    "no_failure_path",
    flowOf(
      {
        both: {
          type: "parallel",
          onDone: "done",
          states: {
            audit: region(finishing({ src: "log" }), { meta: { parksOnError: true } }),
            main: region(finishing({ src: "write" })),
          },
        },
      },
      { actions: {}, effects: { write, log: write } },
    ),
  ],
  [
    "a key that only some callers can use",
    "no_keypad_route",
    flowOf(
      {
        a: invoking("find", {
          onDone: { target: "b", actions: assign({ known: ({ event }) => event.output }) },
        }),
        b: asks({ END: { guard: ({ context }) => context.known, target: "done" }, GO: "done" }),
      },
      {
        actions: taking(text()),
        context: { known: false },
        effects: { find: effect(() => true, { readOnly: true, outcomes: { known: true, unknown: false } }) },
      },
    ),
  ],
  [
    "the input of a placed call",
    "broken_invariant",
    flowOf(
      {
        a: asks({ GO: [{ guard: ({ context }) => context.owed < 100_00, target: "b" }, "done"] }),
        b: invoking("write"),
      },
      {
        inputs: { owed: money() },
        context: ({ input }) => ({ owed: input.owed ?? 0 }),
        effects,
        invariants: [{ in: "b", requires: ({ context }) => context.owed < 10_00 }],
      },
    ),
  ],
];

test.each(FAULTY)("%s is found: %s", async (_, kind, flow, bounds = {}) => {
  const { findings } = await checkFlow(flow, bounds);

  expect(findings.map((it) => it.kind)).toEqual([kind]);
  if (kind !== "broken_invariant") return;
  const printed = new Function("test", "scenario", "flow", findings[0].test);
  expect(() => printed((_, run) => run(), scenario, flow)).toThrow(findings[0].message);
});

const SOUND = [
  [
    "a need of every start, beside the same need of some",
    flowOf(
      {
        a: asks({ END: "b" }),
        b: asks({ GO: "c", END: "done" }),
        c: invoking("write", { onDone: "b" }),
      },
      {
        actions,
        effects,
        invariants: [...needsEnd.invariants, { each: "write", needs: ["END"], when: () => false }],
      },
    ),
  ],
  [
    "an approval by two operators",
    flowOf(
      {
        a: {
          meta: { approval: { title: "Pay" } },
          after: { 60000: "done" },
          on: {
            "operator.approved": [
              { guard: ({ context }) => !context.by, actions: assign({ by: ({ event }) => event.operator }) },
              { guard: ({ context, event }) => event.operator !== context.by, target: "b" },
            ],
          },
        },
        b: invoking("write"),
      },
      { actions: {}, context: { by: "" }, effects },
    ),
  ],
  [
    "a placed call that is tried again when the line is busy",
    flowOf(
      {
        a: asks({ GO: "done", "call.ended": { guard: ({ event }) => event.cause === "busy", target: "b" } }),
        b: invoking("write"),
      },
      { effects },
    ),
  ],
  [
    "a child's short timer inside its parent's long one",
    flowOf(
      { a: region({ first: { after: { 5000: "second" } }, second: {} }, { after: { 60000: "done" } }) },
      { actions: {}, invariants: [{ never: "done", from: "a.first" }] },
    ),
  ],
  [
    "an event that only another region takes",
    flowOf(
      {
        both: {
          type: "parallel",
          on: { END: "done" },
          states: {
            main: region({ a: asks({ GO: { guard: ({ context }) => context.ok, target: "b" } }), b: {} }),
            log: { on: { GO: { actions: assign({ ok: true }) } } },
          },
        },
      },
      {
        actions,
        context: { ok: false },
        invariants: [{ in: "both.main.a", on: "GO", leadsTo: ["both.main.b"] }],
      },
    ),
  ],
  [
    "a write that is tried twice after starting over",
    flowOf(
      {
        a: asks({ GO: "b" }),
        b: invoking("signIn", { onDone: "c", onError: "a" }),
        c: terms("d"),
        d: asks({ GO: "done" }),
      },
      { actions: { GO: {}, YES: { consent: true } }, effects: { signIn: write } },
    ),
  ],
  [
    "a wait for an operator that ends through a final child",
    flowOf(
      {
        a: region(
          { hold: { after: { 45000: "over" } }, over: { type: "final" } },
          { meta: { approval: { title: "Pay" } }, on: { "operator.approved": "done" }, onDone: "done" },
        ),
      },
      { actions: {} },
    ),
  ],
  [
    "a passing state that clears what it requires as it is left",
    flowOf(
      {
        a: asks({ GO: { target: "b", actions: assign({ it: "x" }) } }),
        b: { exit: assign({ it: "" }), always: "done" },
      },
      { context: { it: "" }, invariants: [{ in: "b", requires: ["it"] }] },
    ),
  ],
  [
    "an assign that deletes a field",
    flowOf(
      {
        a: asks({
          GO: { target: "done", actions: assign(({ context }) => (delete context.it ? context : {})) },
        }),
      },
      { context: { it: "x" }, invariants: [{ in: "done", requires: ({ context }) => !("it" in context) }] },
    ),
  ],
];

test.each(SOUND)("%s is sound", async (_, flow) => {
  expect(await kindsIn(flow)).toEqual([]);
});

test("a say that setup() has named is checked like any other", async () => {
  const machine = setup({ actions: { greet: say("Hello.") } }).createMachine({
    initial: "a",
    states: { a: { ...asks({ GO: "done" }), entry: "greet" }, done: { type: "final" } },
  });
  const flowWith = (es) =>
    defineFlow({ name: "named", actions: { GO: { key: "1" } }, machine, translations: { es } });
  const rest = { "Well?": "¿Y bien?", go: "siga" };
  expect(await kindsIn(flowWith({ ...rest, "Hello.": "Hola." }))).toEqual([]);
  expect(await kindsIn(flowWith(rest))).toEqual(["missing_translation"]);
});
