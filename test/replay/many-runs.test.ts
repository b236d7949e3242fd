import { defineFlow } from "ringfence";
import { expect, onTestFinished, test } from "vitest";
import { fill, nth } from "../../scripts/many-runs/fill.ts";
import { listQueries } from "../../scripts/many-runs/queries.ts";
import { listQuery } from "../../src/server/run-requests.ts";
import { sampleOf } from "../../src/store/insight/sample.ts";
import { tallyOf } from "../../src/store/insight/tallies.ts";
import { migrate } from "../../src/store/migrate.ts";
import { openDatabase } from "../../src/store/open-database.ts";
import { searchRuns } from "../../src/store/run-search.ts";
import { refreshStatistics } from "../../src/store/statistics.ts";
import { FakeClock } from "../../src/testing/fake-clock.ts";
import { newDatabase } from "../support/databases.ts";
import { site } from "./site.ts";

const RUNS = 10_000;

/** How many rows of tables the statements of `work` read, whether they kept them or not. */
async function rowsRead(db, work) {
  const count = (node) =>
    (node["Relation Name"]
      ? (node["Actual Rows"] + (node["Rows Removed by Filter"] ?? 0)) * node["Actual Loops"]
      : 0) + (node.Plans ?? []).reduce((sum, child) => sum + count(child), 0);
  let rows = 0;
  await work({
    async query(sql, params) {
      const [explained] = await db.query(`explain (analyze, format json) ${sql}`, params);
      rows += count(explained["QUERY PLAN"][0].Plan);
      return db.query(sql, params);
    },
  });
  return rows;
}

test("no kind of list reads more than a tenth of the runs, and insight reads only its own", async () => {
  const db = await newDatabase();
  await migrate(db);
  await fill(db, RUNS, 300);
  await db.query("analyze");
  for (const [title, given] of listQueries(RUNS)) {
    const query = listQuery.parse(given);
    const rows = await rowsRead(db, async (watched) => {
      const { runs } = await searchRuns(watched, query, query);
      expect(runs.length === 0, title).toBe(title.includes("no match"));
    });
    expect(rows, title).toBeLessThan(RUNS / 10);
  }
  expect(await rowsRead(db, (watched) => sampleOf(watched, { flow: "survey" }))).toBe(10);
  // The run, its 15 steps, and a row of usage for each of its 6 actions.
  expect(await rowsRead(db, (watched) => tallyOf(watched, [nth(RUNS).id], []))).toBe(1 + 15 + 6);
});

test("the embedded database gets statistics once its runs have grown, and not at every request", async () => {
  const db = await newDatabase("PGlite");
  await migrate(db);
  const known = async () => {
    await refreshStatistics(db);
    return (await db.query("select reltuples from pg_class where relname = 'ringfence_runs'"))[0].reltuples;
  };
  expect(await known()).toBeLessThanOrEqual(0);
  await fill(db, 1_000, 0);
  expect(await known()).toBe(1_000);
  await db.query("delete from ringfence_runs where status = 'abandoned'");
  expect(await known()).toBe(1_000);
});

test("a step that only changes a live run's state writes to no index, though later runs have filled its page", async () => {
  const states = { here: { on: { GO: "there" } }, there: { on: { GO: "here" } } };
  const flow = defineFlow({ name: "swing", actions: { GO: {} }, machine: { initial: "here", states } });
  const it = await site(flow, { db: await newDatabase("PGlite") });
  const call = await it.trip();
  for (let later = 0; later < 40; later++) await it.trip();
  for (let steps = 0; steps < 3; steps++) await call.act("GO", {});
  await it.db.query("select pg_stat_force_next_flush()");
  expect(
    await it.db.query(
      "select n_tup_upd, n_tup_hot_upd from pg_stat_user_tables where relname = 'ringfence_runs'",
    ),
  ).toEqual([{ n_tup_upd: 3, n_tup_hot_upd: 3 }]);
});

test("an upgrade of the tables may take longer than any other transaction", async () => {
  const clock = new FakeClock();
  const db = await openDatabase({}, clock);
  onTestFinished(() => db.close());
  await migrate(db);
  await db.script(`delete from ringfence_migrations where number >= 7;
    alter table ringfence_runs drop column resting_state cascade; drop function ringfence_note_rest cascade`);
  const limits = [];
  const after = clock.after.bind(clock);
  clock.after = (ms, callback) => {
    limits.push(ms);
    return after(ms, callback);
  };
  await migrate(db);
  expect(limits.slice(-3)).toEqual(Array(3).fill(30 * 60_000));
  limits.length = 0;
  await migrate(db);
  expect(Math.max(...limits)).toBe(60_000);
});
