// Times the console's reads over HTTP, with 100,000 runs stored: node scripts/measure-runs.ts
// It needs Postgres's programs on PATH, or in POSTGRES_BIN.
import { mkdtempSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { Hono } from "hono";
import { pino } from "pino";
import { loadFlow } from "../src/cli/load-flow.ts";
import { systemClock } from "../src/host/clock.ts";
import { PACKAGE_ROOT } from "../src/host/package-files.ts";
import { Runtime } from "../src/runtime/runtime.ts";
import { apiRoutes } from "../src/server/api.ts";
import { listen } from "../src/server/listen.ts";
import { migrate } from "../src/store/migrate.ts";
import { openDatabase, type Storage } from "../src/store/open-database.ts";
import { fill, nth } from "./many-runs/fill.ts";
import { listQueries } from "./many-runs/queries.ts";
import { PostgresCluster } from "./postgres-cluster.ts";

const RUNS = 100_000;
const JOURNALS = 10_000;
const TRIES = 9;
const TOKEN = "measure";

const PATHS = [
  ...listQueries(RUNS).map(([title, query]) => [title, `/runs?${new URLSearchParams(query)}`] as const),
  ["A timeline of 15 steps", `/runs/${nth(RUNS - 100).id}/timeline`],
  ["Insight, over 2,000 runs", "/insight/bank"],
  ["`droppedIn`, over the same", "/runs?flow=bank&droppedIn=signedIn.terms"],
] as const;

async function median(url: string): Promise<number> {
  const times: number[] = [];
  for (let tries = 0; tries < TRIES; tries++) {
    const began = performance.now();
    const headers = { authorization: `Bearer ${TOKEN}` };
    const response = await fetch(url, { headers, signal: AbortSignal.timeout(60_000) });
    const body = await response.text();
    if (!response.ok) throw new Error(`${url} gave ${response.status}: ${body}`);
    times.push(performance.now() - began);
  }
  return times.sort((a, b) => a - b)[(TRIES - 1) / 2] ?? Number.NaN;
}

async function measure(storage: Storage): Promise<{ engine: string; times: number[] }> {
  await using parts = new AsyncDisposableStack();
  const db = parts.adopt(await openDatabase(storage, systemClock), (it) => it.close());
  await migrate(db);
  await fill(db, RUNS, JOURNALS);
  // A server would do this by itself within a minute or so.
  if (db.shared) await db.query("vacuum analyze");
  const flow = await loadFlow(join(PACKAGE_ROOT, "machines/bank/earlier/3.ts"));
  const log = pino({ level: "warn" }, process.stderr);
  const runtime = parts.adopt(await Runtime.open(db, [flow], systemClock, log), (it) => it.close());
  const app = new Hono().route("/", apiRoutes({ adminToken: TOKEN, runtime, isRinging: async () => false }));
  const { url } = parts.adopt(await listen(app, "127.0.0.1", 0), (it) => it.close());
  const times: number[] = [];
  for (const [, path] of PATHS) times.push(await median(url + path));
  const [version] = await db.query<{ server_version: string }>("show server_version");
  return { engine: db.shared ? `Postgres ${version?.server_version.split(".")[0]}` : "Embedded", times };
}

await using parts = new AsyncDisposableStack();
const cluster = parts.adopt(await PostgresCluster.create({ fsync: false }), (it) => it.close());
const dataDir = parts.adopt(mkdtempSync(join(tmpdir(), "ringfence-")), (it) =>
  rmSync(it, { recursive: true }),
);
const results = [await measure({ url: `${cluster.url}/postgres` }), await measure({ dataDir })];

console.log(`Medians of ${TRIES}, on ${cpus().length} cores of ${cpus()[0]?.model}\n`);
console.log(`| Request | ${results.map(({ engine }) => engine).join(" | ")} |\n|---|---|---|`);
for (const [index, [title]] of PATHS.entries()) {
  const cells = results.map(({ times }) => `${Math.round(times[index] ?? 0).toLocaleString("en-US")} ms`);
  console.log(`| ${title} | ${cells.join(" | ")} |`);
}
