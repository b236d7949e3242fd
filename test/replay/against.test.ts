import { say, transferTo } from "ringfence";
import { expect, test } from "vitest";
import { assign } from "xstate";
import { against } from "../../src/core/against.ts";
import { bookedTrip, changedTrip } from "./journals.ts";

const { run, entries } = bookedTrip();
const tried = (change, strict = false) => against(changedTrip(change), run, entries, strict);

test.each([
  ["nothing", () => {}],
  ["a new context field", (_, { context }) => Object.assign(context, { seat: "aisle" })],
  [
    "a reworded prompt",
    ({ choosing }) => Object.assign(choosing.meta, { prompt: "Where would you like to go?" }),
  ],
  ["a new line of speech", ({ terms }) => Object.assign(terms, { entry: say("Thank you.") })],
  [
    "a reworded approval",
    ({ waiting }) => Object.assign(waiting.meta.approval, { title: "Travel to {city}" }),
  ],
  ["a new state that no run reached", (states) => Object.assign(states, { spare: { type: "final" } })],
])("%s passes", (_, change) => {
  expect(tried(change)).toBeUndefined();
});

test.each([
  ["a new guard", ({ choosing }) => Object.assign(choosing.on.CHOOSE, { guard: () => false }), 2, "verdict"],
  ["another target", ({ booking }) => Object.assign(booking.invoke, { onDone: "failed" }), 8, "state"],
  [
    "another effect input",
    ({ quoting }) => Object.assign(quoting.invoke, { input: { city: "x" } }),
    2,
    "effects",
  ],
  ["another delay", ({ waiting }) => Object.assign(waiting, { after: { 1000: "expired" } }), 5, "timers"],
  [
    "a new transfer",
    ({ waiting }, definition) => {
      definition.targets = { desk: "+15555550188" };
      waiting.entry = transferTo("desk");
    },
    5,
    "call",
  ],
  [
    "consent that covers less",
    (_, { actions }) => Object.assign(actions.AGREE, { consent: true }),
    5,
    "consent",
  ],
])("%s diverges", (_, change, seq, name) => {
  const divergence = tried(change);
  const [{ what, field = what }] = divergence.differences;
  expect([divergence.seq, field]).toEqual([seq, name]);
});

test("a changed required text shows as a hearing that is refused, with the new text", () => {
  expect(
    tried(({ terms }) => Object.assign(terms.meta, { say: "It is {cents:money}. Agreed?" })),
  ).toMatchObject({
    input: { kind: "heard" },
    differences: [{ what: "verdict", recorded: "accepted" }],
    hint: 'The required text is now "It is $420.00. Agreed?"',
  });
});

test("turns that are numbered otherwise make no answer stale", () => {
  const renumbered = structuredClone(entries);
  for (const { input } of renumbered) if ("turn" in input) input.turn += 1;
  expect(against(changedTrip(), run, renumbered)).toBeUndefined();
});

test("an answer that was stale stays stale", () => {
  const stale = {
    ...entries[0],
    seq: 2,
    input: { ...entries[1].input, turn: 0 },
    verdict: { accepted: false, reason: "stale" },
  };
  expect(against(changedTrip(), { ...run, seq: 2 }, [entries[0], stale])).toBeUndefined();
});

test("strict fails on a change of context alone, and names the field", () => {
  const change = ({ terms }) => Object.assign(terms, { entry: assign({ quoted: true }) });
  expect([tried(change), tried(undefined, true)]).toEqual([undefined, undefined]);
  expect(tried(change, true)).toMatchObject({ seq: 3, differences: [{ what: "hash" }, { field: "quoted" }] });
});

test("an upgraded run is tried from its upgrade on, with the new flow's own upgrade", () => {
  const older = changedTrip(({ terms }) => Object.assign(terms.meta, { say: "Old words. Do you agree?" }));
  const upgraded = bookedTrip(older, changedTrip(undefined, 2));
  const on = (change) => against(changedTrip(change, 2), upgraded.run, upgraded.entries);
  expect(on()).toBeUndefined();
  expect(on((_, { upgrades }) => Object.assign(upgrades, { 1: () => ({ state: "gone" }) })).seq).toBe(6);
});

test("a journal with a gap does not pass", () => {
  expect(against(changedTrip(), run, entries.slice(0, -1)).hint).toMatch(/Step 8 is missing/);
});
