import { randomUUID } from "node:crypto";
import { inject, onTestFinished } from "vitest";
import { systemClock } from "../../src/host/clock.ts";
import { openDatabase } from "../../src/store/open-database.ts";

/** The address of a new, empty database on the test run's Postgres server. */
export async function newPostgresUrl() {
  const name = `test_${randomUUID().replaceAll("-", "")}`;
  const admin = await openDatabase({ url: `${inject("postgresUrl")}/postgres` }, systemClock);
  await admin.query(`create database ${name}`).finally(() => admin.close());
  return `${inject("postgresUrl")}/${name}`;
}

export const ENGINES = {
  PGlite: () => openDatabase({}, systemClock),
  Postgres: async () => openDatabase({ url: await newPostgresUrl() }, systemClock),
};

/** Closed when the test ends. */
export async function newDatabase(engine = "Postgres") {
  const db = await ENGINES[engine]();
  onTestFinished(() => db.close());
  return db;
}
