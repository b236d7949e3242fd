import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { systemClock } from "../../src/host/clock.ts";
import { CONNECTION_WAIT_MS } from "../../src/store/database.ts";
import { migrate } from "../../src/store/migrate.ts";
import { openDatabase } from "../../src/store/open-database.ts";
import { FakeClock } from "../../src/testing/fake-clock.ts";
import { newDatabase, newPostgresUrl } from "../support/databases.ts";
import { scratchFolder } from "../support/scratch.ts";

test("DATA_DIR recovers from a first start that was cut short, has one owner, and keeps its data", async () => {
  const dataDir = scratchFolder();
  mkdirSync(join(dataDir, "postgres"));
  writeFileSync(join(dataDir, "postgres", "PG_VERSION"), "half");
  writeFileSync(join(dataDir, "creating"), "");

  const first = await openDatabase({ dataDir }, systemClock);
  await first.query("create table kept as select 7 as n");
  await expect(openDatabase({ dataDir }, systemClock)).rejects.toThrow(
    /DATA_DIR .* is in use by another Ringfence process/,
  );
  await first.close();

  const clock = new FakeClock();
  const second = await openDatabase({ dataDir }, clock);
  expect(await second.query("select n from kept")).toEqual([{ n: 7 }]);

  const inside = Promise.withResolvers();
  const deadlock = second.transaction(() => {
    inside.resolve();
    return second.query("select");
  });
  const refused = expect(deadlock).rejects.toThrow(/query through tx/);
  await inside.promise;
  await clock.advance(CONNECTION_WAIT_MS);
  await refused;
  await second.close();
});

test("a DATA_DIR that is a file is named", async () => {
  const dataDir = join(scratchFolder(), "file");
  writeFileSync(dataDir, "");
  await expect(openDatabase({ dataDir }, systemClock)).rejects.toThrow(/DATA_DIR .*file cannot be used/);
});

test("a DATABASE_URL that does not connect is named, without its password", async () => {
  const failure = await openDatabase({ url: "postgres://me:hunter2@127.0.0.1:1/db" }, systemClock).catch(
    (error) => error,
  );
  expect(failure.message).toMatch(/^DATABASE_URL does not connect: .*ECONNREFUSED/);
  expect(failure.message).not.toContain("hunter2");
});

test("a connection that the server kills fails one query and no more", async () => {
  const db = await newDatabase();
  await expect(
    db.transaction((tx) => tx.query("select pg_terminate_backend(pg_backend_pid())")),
  ).rejects.toThrow(/terminat/);
  expect(await db.query("select 1 as n")).toEqual([{ n: 1 }]);
});

test("a stricter default isolation holds for a flow's transactions, and nodes that start together still take turns", async () => {
  const options = encodeURIComponent("-c default_transaction_isolation=serializable");
  const db = await openDatabase({ url: `${await newPostgresUrl()}?options=${options}` }, systemClock);
  onTestFinished(() => db.close());
  await Promise.all([1, 2, 3].map(() => migrate(db)));

  const level = async (tx) => (await tx.query("show transaction_isolation"))[0].transaction_isolation;
  expect([await db.transaction(level), await db.ownTransaction(level)]).toEqual([
    "serializable",
    "read committed",
  ]);
});
