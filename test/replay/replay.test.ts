import { expect, onTestFinished, test, vi } from "vitest";
import { assign } from "xstate";
import { replay } from "../../src/core/replay.ts";
import { done } from "../fixtures/format-2/trip.ts";
import { bookedTrip, changedTrip } from "./journals.ts";

const [v1, v2] = [changedTrip(), changedTrip(undefined, 2)];
const again = ({ run, entries }, flows = [v1], to = undefined) =>
  replay(flows, run, entries, { stored: run, to });

test("a journal rebuilds its snapshot, and no effect runs", () => {
  const trip = bookedTrip();
  expect(again(trip)).toEqual({
    snapshot: trip.run.snapshot,
    seq: 8,
    version: 1,
    checked: 8,
    unhashed: 0,
    skipped: [],
  });
  expect(trip.run.snapshot.value).toBe("booked");
  expect(done).toEqual([]);
});

test("a replay stops at the step that is asked for", () => {
  expect(again(bookedTrip(), [v1], 3)).toMatchObject({ seq: 3, snapshot: { value: "terms" } });
});

test.each([
  ["a missing step", ({ entries }) => entries.splice(3, 1), 4, "journal"],
  ["a missing first step", ({ entries }) => entries.shift(), 1, "journal"],
  ["a missing last step", ({ entries }) => entries.pop(), 8, "journal"],
  ["an altered param", ({ entries }) => (entries[1].input.params.city = "oslo"), 2, "commands"],
  ["an altered output", ({ entries }) => (entries[2].input.outcome.output.cents = 1), 3, "hash"],
  ["an altered verdict", ({ entries }) => (entries[4].verdict = { reason: "stale" }), 5, "verdict"],
  ["an altered state", ({ entries }) => (entries[4].stateAfter = "booked"), 5, "state"],
  ["altered evidence", ({ entries }) => (entries[4].commands.at(-1).evidence.key = "2"), 5, "commands"],
  ["a hash that was removed", ({ entries }) => (entries[4].hash = undefined), 5, "hash"],
  ["an altered snapshot", ({ run }) => (run.snapshot.context.cents = 1), 8, "context"],
])("%s is reported", (_, alter, seq, what) => {
  const trip = bookedTrip();
  alter(trip);
  const result = again(trip);
  expect([result.divergence.seq, result.divergence.differences[0].what]).toEqual([seq, what]);
  expect(result.checked).toBe(seq - 1);
});

test("a flow that reads the clock is found out, with the field that it wrote", () => {
  const now = vi.spyOn(Date, "now").mockReturnValue(1);
  onTestFinished(() => now.mockRestore());
  const impure = changedTrip((states) => {
    states.terms.entry = assign({ quotedAt: () => Date.now() });
  });
  const trip = bookedTrip(impure);
  now.mockReturnValue(2);
  const { divergence } = again(trip, [impure]);
  expect(divergence).toMatchObject({ seq: 3, hint: expect.stringContaining("uses Date.now") });
  expect(divergence.differences[1]).toEqual({ what: "context", field: "quotedAt", recorded: 1, replayed: 2 });
});

test("each step of an upgraded run is checked with its own version", () => {
  const trip = bookedTrip(v1, v2);
  expect(again(trip, [v2, v1])).toMatchObject({ checked: 9, skipped: [], snapshot: trip.run.snapshot });
});

test("without the older version, a replay starts from the upgrade and names the steps that it skipped", () => {
  const trip = bookedTrip(v1, v2);
  const skipped = [{ from: 1, to: 5, version: 1 }];
  expect(again(trip, [v2])).toMatchObject({ checked: 4, skipped, snapshot: trip.run.snapshot });
  trip.entries[5].input.before.context.cents = 1;
  expect(again(trip, [v2]).divergence).toMatchObject({ seq: 6, differences: [{ what: "hash" }] });
});

test("steps with no hash are counted, and the stored snapshot is still checked", () => {
  const trip = bookedTrip();
  for (const entry of trip.entries) entry.hash = undefined;
  expect(again(trip)).toMatchObject({ checked: 8, unhashed: 8 });
  trip.entries[1].input.params.member = "m2";
  expect(again(trip).divergence).toMatchObject({ seq: 8, differences: [{ field: "member" }] });
});
