import { describe, expect, onTestFinished, test, vi } from "vitest";
import { startDatabaseTap } from "../../scripts/chaos-run/database-tap.ts";
import { systemClock } from "../../src/host/clock.ts";
import { openDatabase } from "../../src/store/open-database.ts";
import { newPostgresUrl } from "../support/databases.ts";

const INSERT = "insert into bank_transfers values ($1)";
const WRITES = {
  "a lone statement": (db, id) => db.query(INSERT, [id]),
  "a transaction": (db, id) => db.transaction((tx) => tx.query(INSERT, [id])),
};

async function tapped(moment) {
  const url = new URL(await newPostgresUrl());
  const direct = await openDatabase({ url: url.href }, systemClock);
  await direct.query("create table bank_transfers (id integer check (id > 0))");
  const trap = { aim: { moment, target: "send" }, spring: vi.fn() };
  const tap = await startDatabaseTap({ port: Number(url.port) }, trap);
  url.port = String(tap.port);
  const db = await openDatabase({ url: url.href }, systemClock);
  onTestFinished(async () => {
    tap.close();
    await Promise.all([db.close(), direct.close()]);
  });
  return { db, tap, trap, stored: () => direct.query("select id from bank_transfers") };
}

describe.each(Object.entries(WRITES))("the commit of %s", (_name, write) => {
  test.each([
    ["before", []],
    ["after", [{ id: 1 }]],
  ])("is never acknowledged when caught %s, and leaves %j", async (moment, rows) => {
    const { db, tap, trap, stored } = await tapped(moment);
    const outcome = write(db, 1).then(
      () => "acknowledged",
      () => "lost",
    );
    await vi.waitUntil(() => trap.spring.mock.calls.length > 0, { timeout: 20_000 });
    expect(await stored()).toEqual(rows);
    tap.close();
    expect(await outcome).toBe("lost");
    expect(await stored()).toEqual(rows);
  });

  test("does not count as made when the write fails", async () => {
    const { db, trap } = await tapped("after");
    await expect(write(db, -1)).rejects.toThrow("check constraint");
    expect(trap.spring).not.toHaveBeenCalled();
  });
});

test("reads, migrations and transactions that roll back pass by", async () => {
  const { db, trap, stored } = await tapped("before");
  await db.query("select from bank_transfers where $1 <> ''", ["x".repeat(200_000)]);
  const undone = db.transaction((tx) => tx.query(INSERT, [1]).then(() => Promise.reject(new Error("No."))));
  await expect(undone).rejects.toThrow("No.");
  await db.transaction((tx) =>
    tx.script("create table ringfence_migrations (); insert into bank_transfers values (2)"),
  );
  expect(await stored()).toEqual([{ id: 2 }]);
  expect(trap.spring).not.toHaveBeenCalled();
});
