import { describe, expect, test } from "vitest";
import { Recovery } from "../../src/runtime/recovery.ts";
import { done } from "../fixtures/format-2/trip.ts";
import { ENGINES, newDatabase } from "../support/databases.ts";
import { site } from "./site.ts";
import { tripIn } from "./trips.ts";

const [QUOTING, WAITING, BOOKING] = [2, 6, 7];

async function withBooking(place = undefined) {
  const it = await site(undefined, place);
  const parent = await (await it.trip()).book();
  done.length = 0;
  return { it, parent, fork: (body) => it.api(`/${parent.id}/fork`, body) };
}

describe.each(Object.keys(ENGINES))("on %s", (engine) => {
  test("a fork copies the steps so far, takes its parent's results, and replays", async () => {
    const { it, parent, fork } = await withBooking({ db: await newDatabase(engine) });
    const before = await it.api(`/${parent.id}/record`);
    const { code, id, state } = await fork({ to: BOOKING });
    expect([code, state, done]).toEqual([201, "booked", []]);

    const copy = await it.api(`/${id}/record`);
    expect(copy).toMatchObject({ forkedFrom: parent.id, call: null });
    expect(copy.journal.slice(0, BOOKING)).toEqual(before.journal.slice(0, BOOKING));
    expect(copy.journal[BOOKING].input).toMatchObject({ kind: "fork", reason: "admin forked it at step 7." });
    expect(await it.api(`/${id}/replay`)).toMatchObject({ checked: copy.seq });
    expect(await it.api(`/${parent.id}/record`)).toEqual(before);
  });
});

test("with effects off, a request that the parent never made parks the fork and runs nothing", async () => {
  const { it, fork } = await withBooking();
  const { id } = await fork({ to: 1 });
  await tripIn(it.runtime, id).choose("oslo");
  expect([(await it.api(`/${id}`)).status, done]).toEqual(["parked", []]);
  expect(await it.api(`/${id}/settle`, { done: { cents: 1 } })).toMatchObject({
    status: "active",
    state: "terms",
  });
});

test("a fork of a fork keeps effects off, and has its grandparent's results", async () => {
  const { it, fork } = await withBooking();
  const { id } = await it.api(`/${(await fork({ to: QUOTING })).id}/fork`, {});
  const trip = tripIn(it.runtime, id);
  await trip.agree();
  await trip.approve();
  expect([(await trip.stored()).state, done]).toEqual(["booked", []]);
});

test("with effects on, they run under the fork's own keys", async () => {
  const { fork } = await withBooking();
  const { id } = await fork({ to: BOOKING, effects: true });
  expect(done.map(({ key }) => key)).toEqual([`${id}:3:book:flight`, `${id}:3:book:hotel`]);
});

test("a fork's timer has the time that was left, and its work is in jobs", async () => {
  const { it, fork } = await withBooking();
  await it.clock.advance(86_400_000);
  const { id } = await fork({ to: WAITING });
  expect((await it.jobs(id)).sort()).toEqual(["2:timer", "grace#0"]);
  const { snapshot } = await it.api(`/${id}/record`);
  expect([snapshot.timers["2:timer"].dueAt, snapshot.graceEndsAt].map((at) => at - it.clock.now())).toEqual([
    600_000, 3_600_000,
  ]);
});

test("a fork that nobody rings ends without hanging up its parent's call", async () => {
  const { it, fork } = await withBooking();
  const { id } = await fork({ to: 1 });
  const hungUp = [];
  const recovery = new Recovery(it.runtime, { hangUp: async (call) => hungUp.push(call) });
  await recovery.handle({ runId: id, name: "grace#0" });
  for (const name of await it.jobs(id)) await recovery.handle({ runId: id, name });
  expect([(await it.api(`/${id}`)).status, hungUp]).toEqual(["abandoned", []]);
});

test("no fork is made past the end, from an altered journal or on another version", async () => {
  const { it, parent, fork } = await withBooking();
  expect(await fork({ to: 99 })).toEqual({ code: 400, error: "The run has only 10 steps." });
  expect((await fork({ effects: "no" })).code).toBe(400);
  await it.db.query("delete from ringfence_journal where seq = 3");
  expect((await fork({ to: 5 })).error).toMatch(/does not replay past step 2. Step 3 is missing/);
  await it.db.query("update ringfence_runs set flow_version = 7");
  expect((await fork({ to: 2 })).error).toBe("Step 2 is of trip version 7, which is not served here.");
  expect(await it.ids()).toEqual([parent.id]);
});
