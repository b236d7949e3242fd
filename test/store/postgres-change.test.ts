import * as fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { prepared } from "../../src/store/database.ts";
import { Change } from "../../src/store/postgres-change.ts";
import { anyText, runs } from "../fuzz/damage.ts";
import { newDatabase } from "../support/databases.ts";

const INSERT = "insert into kept values ($1, $2, $3, $4, $5) returning true";
const PREPARED = prepared(INSERT);
const DELETE = prepared("delete from kept where n = $1");

/** Each statement has been prepared on the one connection in use, so the next goes as a `Change`. */
async function warmed() {
  const db = await newDatabase();
  await db.query(
    "create table kept (n integer check (n >= 0), word text, words text[], yes boolean, at timestamptz)",
  );
  await db.change(PREPARED, [0, null, null, null, null]);
  await db.change(DELETE, [0]);
  const submit = vi.spyOn(Change.prototype, "submit");
  onTestFinished(() => submit.mockRestore());
  return { db, submit };
}

test("a prepared statement stores just what pg's own query does, whatever the values", async () => {
  const { db, submit } = await warmed();
  const awkward = fc.constantFrom("NULL", '{a,"b"}', "\\", "año", "\x80", "é".repeat(40_000));
  const text = fc.oneof(anyText, awkward).map((it) => it.replaceAll("\0", ""));
  const values = fc.tuple(
    fc.nat(),
    fc.option(text),
    fc.option(fc.array(text, { maxLength: 3 })),
    fc.option(fc.boolean()),
    fc.option(fc.date({ min: new Date(0), max: new Date("2200-01-01"), noInvalidDate: true })),
  );
  const search = runs(100);
  const alike = fc.asyncProperty(values, async (params) => {
    expect(await db.change(PREPARED, params)).toBe(1);
    await db.query(`${INSERT} as usual`, params);
    const [ours, theirs] = await db.query("delete from kept returning *");
    expect(ours).toEqual(theirs);
  });
  await fc.assert(alike, search);
  expect(submit).toHaveBeenCalledTimes(search.numRuns);
});

test("it counts the rows, and its error leaves the connection fit for the next", async () => {
  const { db, submit } = await warmed();
  await db.query("insert into kept select 7 from generate_series(1, 12)");
  await expect(db.change(PREPARED, [-1, null, null, null, null])).rejects.toMatchObject({ code: "23514" });
  expect([await db.change(DELETE, [8]), await db.change(DELETE, [7])]).toEqual([0, 12]);
  expect(submit).toHaveBeenCalledTimes(3);
});
