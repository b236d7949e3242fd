import { randomUUID } from "node:crypto";
import { describe, expect, onTestFinished, test } from "vitest";
import { systemClock } from "../../src/host/clock.ts";
import { startRetention } from "../../src/runtime/retention.ts";
import { startServer } from "../../src/server/server.ts";
import { readSettings } from "../../src/server/settings.ts";
import { DialStore } from "../../src/store/dial-store.ts";
import { openDatabase } from "../../src/store/open-database.ts";
import { ENGINES, newDatabase } from "../support/databases.ts";
import { database, parkedTrip, parkingTrip, site } from "./site.ts";
import { tripIn } from "./trips.ts";

const [CALLER, OTHER, OURS] = ["+15555550142", "+15555550177", "+15555550100"];
const [HOUR, DAY] = [3_600_000, 86_400_000];

const idsOf = (runs) => runs.map(({ id }) => id).sort();

/** Many more runs like this one. */
const multiply = (db, id, count) =>
  db.query(
    `insert into ringfence_runs (id, flow, flow_version, status, state, seq, snapshot, call_from, started_at, updated_at)
     select gen_random_uuid(), flow, flow_version, status, state, seq, snapshot, call_from, started_at, updated_at
     from ringfence_runs, generate_series(1, $2) where id = $1`,
    [id, count],
  );

describe.each(Object.keys(ENGINES))("on %s", (engine) => {
  test("erasure takes a caller's runs, forks, outcomes and jobs, and nobody else's", async () => {
    const it = await site(undefined, { db: await newDatabase(engine) });
    const rang = await (await it.trip()).book();
    const wasRung = await (await it.trip({ from: OURS, to: CALLER, placed: true })).book();
    const others = [
      await (await it.trip({ from: OTHER, to: CALLER })).book(),
      await (await it.trip({ from: CALLER, to: OTHER, placed: true })).book(),
    ];
    const fork = await it.api(`/${rang.id}/fork`, { to: 6 });
    await it.db.query("insert into ringfence_effect_outcomes values ($1, 'k', '{}')", [rang.id]);
    const theirs = idsOf([rang, wasRung, fork]);

    expect(idsOf((await it.api("/erase", { number: CALLER })).erased)).toEqual(theirs);
    expect([(await it.ids()).length, (await it.jobs(fork.id)).length]).toEqual([5, 2]);

    expect(idsOf((await it.api("/erase", { number: CALLER, confirm: true })).erased)).toEqual(theirs);
    expect(await it.ids()).toEqual(idsOf(others));
    expect(await it.db.query("select from ringfence_journal where run_id = any($1)", [theirs])).toEqual([]);
    expect(await it.db.query("select from ringfence_effect_outcomes")).toEqual([]);
    expect(await it.jobs(fork.id)).toEqual([]);
    expect(it.logged.join()).toContain("Erased a caller's runs.");
    expect(it.logged.join()).not.toContain(CALLER.slice(2));
  });

  test("retention deletes at once and then hourly, in batches, the runs that are over and old", async () => {
    const it = await site(undefined, { db: await newDatabase(engine) });
    const old = await (await it.trip()).book();
    await multiply(it.db, old.id, 450);
    const live = await it.trip();
    const young = await it.trip();
    await it.clock.advance(HOUR);
    await young.book();
    await it.clock.advance(2 * DAY - HOUR / 2);

    onTestFinished(startRetention(it.runtime.services, 2));
    await it.runtime.idle();
    expect(await it.ids()).toEqual(idsOf([live, young]));
    await it.clock.advance(HOUR);
    await it.runtime.idle();
    expect(await it.ids()).toEqual([live.id]);
  });
});

test("erasure by identity finds forks of forks from before the caller was verified, within one flow", async () => {
  const it = await site();
  const theirs = await (await it.trip()).book("rome", "m1");
  const other = await (await it.trip()).book("rome", "m2");
  const fork = await it.api(`/${theirs.id}/fork`, { to: 1 });
  await it.api(`/${fork.id}/fork`, {});
  expect((await it.api("/erase", { identity: "m1", flow: "bank", confirm: true })).erased).toEqual([]);
  expect(await it.api("/erase", { identity: "m1", confirm: true })).toMatchObject({
    kept: [],
    unsearched: false,
  });
  expect(await it.ids()).toEqual([other.id]);
});

test("a fork is found by its caller's number after its parent has gone", async () => {
  const it = await site();
  const parent = await (await it.trip({ from: OURS, to: CALLER, placed: true })).book();
  const fork = await it.api(`/${parent.id}/fork`, { to: 1 });
  await it.db.query("delete from ringfence_runs where id = $1", [parent.id]);
  expect(idsOf((await it.api("/erase", { number: CALLER })).erased)).toEqual([fork.id]);
});

test("a run that is live, waiting or parked is kept and listed, and the command exits with 1", async () => {
  const it = await site(parkingTrip());
  const parked = await parkedTrip(it);
  const waiting = await parkedTrip(it);
  await it.db.query("update ringfence_runs set status = 'active' where id = $1", [waiting.id]);
  const live = await it.trip();
  const over = await it.trip();
  await over.hangUp();

  const asked = await it.command(["runs", "erase", "--number", CALLER]);
  expect([asked.code, (await it.ids()).length]).toEqual([2, 4]);
  expect(asked.stdout).toContain(`Would erase 1 run:\n  ${over.id}`);

  const { code, stdout, stderr } = await it.command(["runs", "erase", "--number", CALLER, "--yes"], {
    env: { LOG_LEVEL: "debug" },
  });
  expect([code, await it.ids()]).toEqual([1, idsOf([parked, waiting, live])]);
  for (const [{ id }, why] of [
    [parked, "parked"],
    [waiting, "open work"],
    [live, "live"],
  ])
    expect(stdout).toMatch(new RegExp(`${id}.*${why}`));
  expect(stdout + stderr).not.toContain(CALLER.slice(2));

  await it.api("/erase", { number: CALLER, confirm: true, includeParked: true });
  expect(await it.ids()).toEqual(idsOf([waiting, live]));
});

test("the command erases more runs than fit on a page", async () => {
  const it = await site();
  await multiply(it.db, (await (await it.trip()).book()).id, 450);
  const { code, stdout } = await it.command(["runs", "erase", "--number", CALLER, "--yes"]);
  expect([code, stdout.split("\n")[0], await it.ids()]).toEqual([0, "Erased 451 runs:", []]);
});

test.each([
  {},
  { flow: "trip" },
  { identity: "" },
  { number: "5555550142" },
  { number: CALLER, identity: "m1" },
  { identity: "m1", flwo: "x" },
])("erasure refuses %j", async (body) => {
  const it = await site();
  await (await it.trip()).book();
  expect([(await it.api("/erase", { ...body, confirm: true })).code, (await it.ids()).length]).toEqual([
    400, 1,
  ]);
});

test.each([
  ["", 3],
  ["1", 2],
])(
  "a server with RETENTION_DAYS=%s keeps %i runs, and always the parked and busy ones",
  async (days, kept) => {
    const flow = parkingTrip();
    const it = await site(flow);
    const [parked, busy, over] = [await parkedTrip(it), await it.trip(), await it.trip()];
    await busy.hangUp();
    await over.hangUp();
    await it.db.query("update ringfence_runs set busy = true where id = $1", [busy.id]);
    await it.clock.advance(2 * DAY);
    const settings = readSettings({ PORT: "0", LOG_LEVEL: "silent", RETENTION_DAYS: days });
    const server = await startServer({ flow, settings, db: it.db, clock: it.clock });
    await server.runtime.idle();
    await server.close();
    expect(await it.ids()).toEqual(idsOf([parked, busy, over].slice(0, kept)));
  },
);

test("an installation outside the public schema erases its own jobs", async () => {
  const { db, url } = await database("create schema other");
  const own = await openDatabase({ url: `${url}?options=-c%20search_path%3Dother` }, systemClock);
  onTestFinished(() => own.close());
  const it = await site(undefined, { db: own });
  await it.api(`/${(await (await it.trip()).book()).id}/fork`, { to: 6 });
  const [{ name }] = await db.query(
    "select nspname as name from pg_namespace where nspname like 'ringfence_jobs%'",
  );
  const jobs = () => db.query(`select from ${name}.job`);
  expect(await jobs()).toHaveLength(2);
  expect((await it.api("/erase", { number: CALLER, confirm: true })).erased).toHaveLength(2);
  expect(await jobs()).toEqual([]);
});

test("retention takes forks with effects off along with their parent, even parked ones", async () => {
  const it = await site();
  const parent = await (await it.trip()).book();
  await it.clock.advance(3 * DAY);
  const fork = async (id, body) => (await it.api(`/${id}/fork`, body)).id;
  const parked = await fork(parent.id, { to: 1 });
  await tripIn(it.runtime, parked).choose("oslo");
  await fork(parked, { to: 1 });
  const real = await fork(parent.id, { to: 7, effects: true });
  const young = await (await it.trip()).book();
  const kept = [real, young.id, await fork(young.id, { to: 1 })];

  onTestFinished(startRetention(it.runtime.services, 2));
  await it.runtime.idle();
  expect(await it.ids()).toEqual(kept.sort());
});

test("a fork that erasure by identity has to keep is found again the next time", async () => {
  const it = await site();
  const parent = await (await it.trip()).book();
  const fork = await it.api(`/${parent.id}/fork`, { to: 1 });
  const erase = () => it.api("/erase", { identity: "m1", confirm: true });
  await it.db.query("update ringfence_runs set holder = 'a node' where id = $1", [fork.id]);
  expect((await erase()).kept.map(({ why }) => why)).toEqual(["fork", "live"]);
  await it.db.query("update ringfence_runs set holder = null");
  await erase();
  expect(await it.ids()).toEqual([]);
});

test("erasure is not complete while a call to the number is being placed", async () => {
  const it = await site();
  const id = randomUUID();
  await new DialStore(it.db).add({ id, flow: "trip", input: {}, carrier: "test", from: OURS, to: CALLER }, 0);
  expect(await it.command(["runs", "erase", "--number", CALLER, "--yes"])).toMatchObject({
    code: 1,
    stdout: `Call ${id} is being placed, and will have a run to erase.\n`,
  });
  for (const body of [{ number: OURS }, { number: CALLER, flow: "bank" }, { identity: "m1" }])
    expect((await it.api("/erase", body)).ringing).toEqual([]);
});

test("a slip in the flags is never answered with: this caller has no runs", async () => {
  const it = await site(parkingTrip());
  await parkedTrip(it);
  const erase = (...args) => it.command(["runs", "erase", "--include-parked", "--yes", ...args]);
  for (const [args, problem] of [
    [["--number", CALLER, "--number", OTHER], "--number can be given only once"],
    [["--number", CALLER, "--flow", "./trip"], "takes a flow's name"],
  ])
    expect(await erase(...args)).toMatchObject({ code: 2, stderr: expect.stringContaining(problem) });
  expect(await erase("--identity", "m1 ")).toMatchObject({
    stdout: expect.stringContaining("Erased 1 run"),
    stderr: expect.stringContaining("left open in its flow's tables"),
  });
});
