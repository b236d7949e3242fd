import { defineValue, digits, effect, integer, money, saga, say, text, transferTo } from "ringfence";
import { describe, expect, test } from "vitest";
import { assign } from "xstate";
import { checkFlow } from "../../src/check/check.ts";
import { reportText } from "../../src/check/report-text.ts";
import { asks, flowOf, invoking, kindsIn, terms, write } from "./tiny-flows.ts";

/** Each flow is given whether it has been mended. */
const FAULTS = [
  [
    "unreachable_state",
    "No call reaches attic",
    (mended) => flowOf({ a: asks({ GO: "done" }), attic: asks({ GO: "done" }, { unused: mended }) }),
  ],
  [
    "unreachable_state",
    "No call reaches b",
    (mended) =>
      flowOf({ a: asks({ GO: [{ guard: () => mended, target: "b" }, "done"] }), b: asks({ GO: "done" }) }),
  ],
  [
    "dead_end",
    "From b the flow can never end the call",
    (mended) =>
      flowOf(
        { a: asks({ GO: "b", END: "done" }), b: asks({ GO: "c" }), c: asks({ GO: mended ? "a" : "b" }) },
        { actions: { GO: {}, END: {} } },
      ),
  ],
  [
    "no_failure_path",
    "b has no path for when write fails",
    (mended) =>
      flowOf(
        { a: asks({ GO: "b" }), b: invoking("write", mended ? {} : { onError: undefined }) },
        { effects: { write } },
      ),
  ],
  [
    "no_failure_path",
    "b has no path for when steps fails",
    (parksOnError) =>
      flowOf(
        { a: asks({ GO: "b" }), b: { meta: { parksOnError }, invoke: { src: "steps", onDone: "done" } } },
        { effects: { steps: saga().step("one", write, write).step("two", write) } },
      ),
  ],
  [
    "dropped_result",
    "b can be left while write is running",
    (readOnly) =>
      flowOf(
        { a: asks({ GO: "b" }), b: { ...invoking("write"), on: { GO: "done" } } },
        { effects: { write: effect(() => null, { readOnly }) } },
      ),
  ],
  [
    "dropped_result",
    "b can be left while write is running",
    (mended) =>
      flowOf(
        { a: asks({ GO: "b" }), b: { ...invoking("write"), after: mended ? {} : { 5000: "done" } } },
        { effects: { write } },
      ),
  ],
  ...[true, { effects: ["write"] }].map((consent) => [
    "reused_consent",
    "write",
    (mended) =>
      flowOf(
        {
          a: terms("b"),
          b: invoking("write", { onDone: "c" }),
          c: asks({ GO: mended ? "a" : "b", END: "done" }),
        },
        { actions: { GO: {}, END: {}, YES: { consent } }, effects: { write } },
      ),
  ]),
  [
    "no_keypad_route",
    "In a no key leads onward or to a person",
    (mended) =>
      flowOf(
        { a: asks({ GO: "done" }) },
        { actions: { GO: { params: { why: text() } } }, targets: mended ? { person: "+15555550199" } : {} },
      ),
  ],
  [
    "missing_translation",
    'translations.es has no "Well?"',
    (mended) =>
      flowOf(
        { a: asks({ GO: "done" }) },
        { translations: { es: { go: ["siga"], ...(mended && { "Well?": "¿Y bien?" }) } } },
      ),
  ],
  [
    "no_time_limit",
    "b waits for an operator with no time limit",
    (mended) =>
      flowOf({
        a: asks({ GO: "b" }),
        b: {
          meta: { approval: { title: "A request" } },
          on: { "operator.approved": "done" },
          after: mended ? { 60000: "done" } : {},
        },
      }),
  ],
  [
    "action_never_accepted",
    "END is never accepted",
    (mended) =>
      flowOf(
        { a: asks({ GO: "done", END: { guard: () => mended, target: "done" } }) },
        { actions: { GO: {}, END: {} } },
      ),
  ],
  [
    "flow_error",
    "needs {name}, which is not set",
    (mended) =>
      flowOf(
        { a: asks({ GO: { target: "done", actions: say("Bye, {name}.") } }) },
        { context: { name: mended ? "you" : null } },
      ),
  ],
  [
    "undeclared_outcomes",
    "The flow uses the result of find, which declares no outcomes",
    (mended) =>
      flowOf(
        {
          a: asks({ GO: "b" }),
          b: invoking("find", {
            onDone: [{ guard: ({ event }) => event.output === 1, target: "a" }, "done"],
          }),
        },
        { effects: { find: effect(() => 1, mended ? { outcomes: { one: 1, two: 2 } } : {}) } },
      ),
  ],
];

test.each(FAULTS)("%s: %s, until it is mended", async (kind, message, flow) => {
  const { sound, findings } = await checkFlow(flow(false));

  expect(findings).toMatchObject([{ kind, message: expect.stringContaining(message) }]);
  expect(sound).toBe(false);
  expect(await checkFlow(flow(true))).toMatchObject({ sound: true, findings: [] });
});

describe("the values that are tried", () => {
  const reaches = async (value, guard) => {
    const states = {
      a: asks({ GO: [{ guard, target: "b" }, "done"], END: "done" }),
      b: asks({ END: "done" }),
    };
    const report = await checkFlow(
      flowOf(states, { actions: { GO: { params: { it: value } }, END: { key: "*" } } }),
    );
    return report.search.states.missed.length === 0;
  };
  const SECRET_NUMBER = "7311";

  test.each([
    ["the least of a range", integer({ min: 3, max: 70 }), ({ event }) => event.it % 1000 === 3 % 1000],
    ["the most of a range", integer({ min: 3, max: 70 }), ({ event }) => String(event.it).length > 1],
    ["one between two thresholds", money(), ({ event }) => event.it > 12_345 && event.it < 12_347],
    ["a text that a guard names", digits(4), ({ event }) => event.it === "7311"],
    ["a value's own example", digits(4, { examples: ["7311"] }), ({ event }) => event.it === SECRET_NUMBER],
  ])("include %s", async (_, value, guard) => {
    expect(await reaches(value, guard)).toBe(true);
  });

  test("do not include a named constant, and the state behind it is reported", async () => {
    expect(await reaches(digits(4), ({ event }) => event.it === SECRET_NUMBER)).toBe(false);
  });

  test("are none for a type of the user's with no examples, so its action is reported", async () => {
    const plate = defineValue({
      kind: "plate",
      description: "A number plate",
      parse: (value) => ({ value }),
    });
    const actions = { GO: { params: { plate } }, END: {} };

    expect(await kindsIn(flowOf({ a: asks({ GO: "done", END: "done" }) }, { actions }))).toContain(
      "action_never_accepted",
    );
  });
});

describe("a search that is cut short", () => {
  const counting = (invariants = []) =>
    flowOf(
      { a: asks({ GO: { actions: assign({ count: ({ context }) => context.count + 1 }) }, END: "done" }) },
      { actions: { GO: {}, END: {} }, context: { count: 0 }, invariants },
    );

  test("is no proof, and names the field that grows", async () => {
    const report = await checkFlow(counting(), { maxConfigurations: 50 });

    expect(report).toMatchObject({
      sound: false,
      search: { complete: false },
      findings: [{ kind: "cut_short" }],
    });
    expect(reportText(report)).toMatch(
      /proves nothing.*count took the most values.*stopped at 50 config.*not proved/s,
    );
    expect(reportText(report)).not.toMatch(/Upheld|is sound|any length/);
  });

  test("still shows what it has found", async () => {
    const flow = counting([{ in: "done", requires: ({ context }) => context.count !== 7 }]);

    expect(await kindsIn(flow, { maxConfigurations: 50 })).toEqual(["broken_invariant", "cut_short"]);
  });

  test("tells its progress, and can be stopped", async () => {
    const pause = ({ configurations }) => {
      if (configurations > 20) throw new Error("Enough.");
    };

    await expect(checkFlow(counting(), { pause })).rejects.toThrow("Enough.");
  });
});

test("a broken invariant comes with the shortest call, to read and as a test", async () => {
  const flow = flowOf(
    {
      id: { meta: { prompt: "Your ID?" }, on: { ID: "terms", HELP: "help" } },
      help: { meta: { say: "One moment." }, after: { 9000: "paying" } },
      terms: terms("paying"),
      paying: invoking("write"),
    },
    {
      actions: { ID: { params: { id: digits(4) } }, HELP: { key: "*" }, YES: { consent: true } },
      effects: { write },
      invariants: [{ effect: "write", needs: ["ID", "YES"] }],
    },
  );

  expect(reportText(await checkFlow(flow))).toMatchInlineSnapshot(`
    "✗ broken invariant: The invariant "write needs ID, YES" is broken: write starts without ID, YES.

      The shortest call that shows it:
        Agent   Your ID?
        Caller  help  [HELP]
        Agent   One moment.
                (time runs out for help)

      As a test:
        test("write needs ID, YES", () => {
          scenario(flow)
            .act("HELP")
            .timeOut("help");
        });

    Searched   15 configurations in 122 steps, of which 86 were refused
    Covered    5 of 5 states, 5 of 6 transitions, 3 of 3 actions
    Checked    write needs ID, YES
    Bounds     calls of any length
               example and boundary values, and each effect's declared outcomes and failures

    ✗ tiny is not proved: 1 finding."
  `);
});

test("a transfer that takes the caller away leaves no dead end, and one that brings them back may", async () => {
  const deadEnds = async (on) => {
    const connecting = { entry: transferTo("person"), on };
    const stuck = { meta: { say: "They are busy.", unused: true } };
    const flow = flowOf(
      { a: asks({ GO: "connecting", END: "done" }), connecting, stuck },
      { actions: { GO: {}, END: {} }, targets: { person: "+14155550123" } },
    );
    return (await checkFlow(flow)).findings.map(({ kind, dialogue }) => `${kind} ${dialogue}`);
  };
  const afterBusy = [expect.stringMatching(/^dead_end .*the transfer ends: busy/)];
  expect(await deadEnds({ "call.transfer.answered": "done" })).toEqual([]);
  expect(await deadEnds({})).toEqual([]);
  expect(await deadEnds({ "call.transfer.busy": "stuck" })).toEqual(afterBusy);
  // The same state as after caller_gone, so the two must not be merged.
  expect(await deadEnds({ "call.transfer.busy": { actions: say("They are busy.") } })).toEqual(afterBusy);
});
