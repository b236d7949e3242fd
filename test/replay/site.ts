import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { systemClock } from "../../src/host/clock.ts";
import { Runtime } from "../../src/runtime/runtime.ts";
import { apiRoutes } from "../../src/server/api.ts";
import { migrate } from "../../src/store/migrate.ts";
import { openDatabase } from "../../src/store/open-database.ts";
import { FakeClock } from "../../src/testing/fake-clock.ts";
import { done } from "../fixtures/format-2/trip.ts";
import { ringfence } from "../support/command.ts";
import { newPostgresUrl } from "../support/databases.ts";
import { capturedLog, stopRuntime } from "../support/live-run.ts";
import { changedTrip } from "./journals.ts";
import { startTrip } from "./trips.ts";

export const fixture = (path) => fileURLToPath(new URL(`../fixtures/${path}`, import.meta.url));

/** A new Postgres database after `sql`, and the real command pointed at it. */
export async function database(sql = "") {
  const url = await newPostgresUrl();
  const db = await openDatabase({ url }, systemClock);
  onTestFinished(() => db.close());
  await db.script(sql || "select");
  const command = (args, options = {}) =>
    ringfence(args, { ...options, env: { PORT: "0", DATABASE_URL: url, ...options.env } });
  return { db, url, command };
}

export const format1Database = () => database(readFileSync(fixture("format-1/database.sql"), "utf8"));

/** A runtime on a fake clock, with the API over it. */
export async function site(flow = changedTrip(), given = undefined) {
  const place = given ?? (await database());
  const { db } = place;
  await migrate(db, flow);
  const clock = new FakeClock();
  const { log, lines } = capturedLog();
  const runtime = await Runtime.open(db, [flow], clock, log);
  onTestFinished(() => stopRuntime(runtime, clock));
  const routes = apiRoutes({ adminToken: "token", runtime, isRinging: async () => false });
  const request = (path, body) =>
    routes.request(`/runs${path}`, {
      method: body ? "POST" : "GET",
      headers: { authorization: "Bearer token" },
      body: body && JSON.stringify(body),
    });
  done.length = 0;
  return {
    ...place,
    clock,
    runtime,
    logged: lines,
    request,
    async get(path, token = "token") {
      const response = await routes.request(path, { headers: { authorization: `Bearer ${token}` } });
      return { code: response.status, ...(await response.json()) };
    },
    routes,
    async api(path, body) {
      const response = await request(path, body);
      await runtime.idle();
      return { code: response.status, ...(await response.json()) };
    },
    trip: (call) => startTrip(runtime, call),
    ids: async () => (await db.query("select id from ringfence_runs order by id")).map(({ id }) => id),
    jobs: async (id) =>
      (await db.query("select data from ringfence_jobs.job where data->>'runId' = $1", [id])).map(
        ({ data }) => data.name,
      ),
  };
}

/** The trip flow with one attempt at its quote, which leaves no result and so parks the run. */
export function parkingTrip(version = 1) {
  return changedTrip((_, { effects }) => {
    effects.quote = { ...effects.quote, retry: { attempts: 1 } };
  }, version);
}

export async function parkedTrip(it, call = undefined) {
  const trip = await it.trip(call);
  await trip.choose();
  await trip.hangUp();
  return trip;
}
