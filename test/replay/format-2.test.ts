import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { fileSource } from "../../src/cli/export-file.ts";
import { stateHash } from "../../src/core/digest.ts";
import { replay } from "../../src/core/replay.ts";
import { migrate } from "../../src/store/migrate.ts";
import runsAndJournal from "../../src/store/migrations/001-runs-and-journal.ts";
import durableRuns from "../../src/store/migrations/002-durable-runs.ts";
import { databaseSource, recordsOf } from "../../src/store/run-source.ts";
import trip1 from "../fixtures/format-2/trip-1.ts";
import trip2 from "../fixtures/format-2/trip-2.ts";
import { ringfence } from "../support/command.ts";
import { database, fixture, site } from "./site.ts";
import { tripIn } from "./trips.ts";

/** Users' journals hold such hashes, so the code must go on giving these. */
const LAST_HASHES = {
  e5be4957: "98013b2580b68d3fb939a8cd5a045019b9eca8d866359f2e9960a66b9644274b",
  "4cdfc74c": "0137e307074a2ef40077afdbd17e39a45a74d4a0ff677e150298337ff129adfe",
  "203a2038": "78cf17bea84caaf3cc5882667b3655b78f2aed3d33a2a42b28626cc271c83806",
  "32671d40": "5c26dd34f7e852135debbe93b3bdcde59a984541718f95ebcf62e868248eb4a2",
};

async function loaded() {
  const [place, migrated] = [await database(), await database()];
  await migrate(migrated.db);
  // The tables as they were when the rows were written, so that each later migration runs over the rows.
  await place.db.script(`${runsAndJournal}${durableRuns}
    create table ringfence_migrations (owner text, number integer, checksum text, applied_at timestamptz default now());
    ${readFileSync(fixture("format-2/rows.sql"), "utf8")}`);
  for (const { number, checksum } of await migrated.db.query(
    "select * from ringfence_migrations where number <= 2",
  ))
    await place.db.query("insert into ringfence_migrations values ('ringfence', $1, $2)", [number, checksum]);
  return site(trip2, place);
}

const SOURCES = {
  rows: async () => databaseSource((await loaded()).db),
  export: async () => fileSource(fixture("format-2/runs.jsonl")),
};

test.each(Object.keys(SOURCES))("every step of the stored %s replays to its hash", async (name) => {
  const [hashes, kinds] = [{}, new Set()];
  for await (const run of recordsOf(await SOURCES[name](), {})) {
    const { divergence, checked, unhashed, snapshot } = replay([trip1, trip2], run, run.journal, {
      stored: run,
    });
    expect([divergence, checked, unhashed]).toEqual([undefined, run.seq, 0]);
    hashes[run.id.slice(0, 8)] = stateHash(snapshot);
    for (const { input } of run.journal) kinds.add(input.key?.endsWith(":undo") ? "undo" : input.kind);
  }
  expect(hashes).toEqual(LAST_HASHES);
  expect([...kinds]).toEqual(
    expect.arrayContaining(["retry", "undo", "attach", "lost", "decision", "upgrade", "timer", "fork"]),
  );
});

test("the stored rows still export as they did", async () => {
  const all = async (name) => Array.fromAsync(recordsOf(await SOURCES[name](), {}));
  expect(await all("rows")).toMatchObject(await all("export"));
});

test("a stored run that waits for approval can still be approved", async () => {
  const it = await loaded();
  const [{ id }] = (await it.api("?number=%2B15555550143&prefix=4cdf")).runs;
  await tripIn(it.runtime, id).approve();
  expect(await it.api(`/${id}`)).toMatchObject({ status: "done", state: "booked" });
});

test("runs of an earlier bank replay with no --flow, from the source that its folder keeps", async () => {
  const file = fixture("format-2/bank-3.jsonl");
  const runs = await Array.fromAsync(recordsOf(fileSource(file), {}));
  expect(runs).toHaveLength(2);
  for (const { id, seq } of runs) {
    const { code, stdout } = await ringfence(["replay", id, "--from", file, "--json"]);
    expect([code, JSON.parse(stdout)]).toMatchObject([0, { version: 3, checked: seq, unhashed: 0 }]);
  }
});
