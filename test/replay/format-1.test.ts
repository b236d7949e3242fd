import { expect, test } from "vitest";
import bank from "../../machines/bank/flow.ts";
import reminder from "../../machines/reminder/flow.ts";
import verify from "../../machines/verify/flow.ts";
import { against } from "../../src/core/against.ts";
import { replay } from "../../src/core/replay.ts";
import { Recovery } from "../../src/runtime/recovery.ts";
import { expire } from "../../src/store/erasure.ts";
import { databaseSource, recordsOf } from "../../src/store/run-source.ts";
import bank2 from "../fixtures/format-1/bank-2.ts";
import { fixture, format1Database, site } from "./site.ts";

const LEFT_ACTIVE = "b386794c-c8af-430d-bebe-42edd100d44d";
const PARKED = "e75345f1-1252-4154-a899-8f89cee6610b";

const migrated = async () => site(bank, await format1Database());

test("the first release's runs are listed, shown and replayed after migration", async () => {
  const it = await migrated();
  const { runs } = await it.api("");
  expect(runs.map(({ flow, status, state }) => `${flow} ${status} ${state}`)).toEqual([
    "bank active signedIn.transferring",
    "bank parked signedIn.transferring",
    "reminder done confirmed",
    "reminder done declined",
    "verify done done",
    "bank abandoned awaitingId",
    "bank done done",
  ]);
  expect((await it.api(`/${runs.at(-1).id}`)).context).toMatchObject({
    amountCents: 4000,
    reference: "1001",
  });
  const records = await Array.fromAsync(recordsOf(databaseSource(it.db), {}));
  expect(records).toHaveLength(7);
  for (const run of records) {
    const result = replay([bank2, verify, reminder], run, run.journal, { stored: run });
    expect([result.divergence, result.checked, result.unhashed]).toEqual([undefined, run.seq, run.seq]);
    if (run.flow === "bank") expect(against(bank2, run, run.journal, true)).toBeUndefined();
  }
});

test("commands read the first release's database without migrating it", async () => {
  const { db, command } = await format1Database();
  const [list, show, again, gate] = await Promise.all([
    command(["runs", "--number", "+1 555 555 0142", "--json"]),
    command(["runs", "show", "e753"]),
    command(["replay", "2699", "--flow", fixture("format-1/bank-2.ts")]),
    command(["replay", "--against", fixture("format-1/bank-2.ts")]),
  ]);
  expect(JSON.parse(list.stdout).runs.map(({ flow }) => flow)).toEqual(["reminder", "verify", "bank"]);
  expect(show.stdout).toMatch(/Parked +at step 12: transfer gave no usable result/);
  expect(again.stdout).toMatch(/15 of 15 steps checked.*\n15 steps .* less strictly/);
  expect([gate.code, gate.stdout]).toEqual([0, "Replayed 4 runs on bank version 2: none diverged.\n"]);
  expect(await db.query("select number from ringfence_migrations where owner = 'ringfence'")).toEqual([
    { number: 1 },
  ]);
});

test("recovery, retry and settle leave its open and parked runs as they are", async () => {
  const it = await migrated();
  const recovery = new Recovery(it.runtime, {}, async () => {});
  await recovery.sweep();
  await recovery.sweep();
  expect(await it.api(`/${LEFT_ACTIVE}/retry`, {})).toEqual({
    code: 409,
    error: "This run is active, not parked.",
  });
  expect((await it.api(`/${PARKED}/settle`, { done: {} })).error).toMatch(/^An earlier release parked/);
  expect(await it.db.query("select from ringfence_journal where state_hash is not null")).toEqual([]);
  expect(await it.jobs(LEFT_ACTIVE)).toEqual([]);
});

test("nothing revives the transfer of a run that it left active, even when the run is asked for by id", async () => {
  const newer = { ...bank2, version: 3, upgrades: new Map([[2, () => ({})]]), migrations: bank.migrations };
  const it = await site(newer, await format1Database());
  await it.runtime.use(LEFT_ACTIVE, async () => {}).catch(() => {});
  expect([await it.jobs(LEFT_ACTIVE), (await it.runtime.store.load(LEFT_ACTIVE)).seq]).toEqual([[], 11]);
});

test("retention removes a run that it left active, and keeps the parked one", async () => {
  const it = await migrated();
  await expire(it.db, it.clock.now(), 100);
  expect(await it.ids()).toEqual([PARKED]);
});

test("erasure removes a run that it left active, unless an older server may still have the call", async () => {
  const it = await migrated();
  const erase = () => it.api("/erase", { number: "+15555550145", confirm: true });
  await it.db.query("update ringfence_runs set updated_at = $1", [new Date(it.clock.now()).toISOString()]);
  expect((await erase()).kept).toMatchObject([{ id: LEFT_ACTIVE, why: "live" }]);
  await it.clock.advance(3_600_000);
  expect((await erase()).erased).toMatchObject([{ id: LEFT_ACTIVE }]);
});

test("erasure by identity says that it cannot search those runs", async () => {
  const it = await migrated();
  expect(await it.api("/erase", { identity: "123456" })).toMatchObject({ erased: [], unsearched: true });
});
