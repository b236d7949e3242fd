import { readlinkSync } from "node:fs";
import { basename } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parentPort, workerData } from "node:worker_threads";
import pg from "pg";
import type { Site } from "./bridge.ts";
import { BARE_COMMIT, BARE_TABLE } from "./bridges/contract.ts";
import { confine } from "./cores.ts";
import { timed } from "./statistics.ts";

const APART_MS = 100;

const { databaseUrl, cores } = workerData as Pick<Site, "databaseUrl" | "cores">;
// It began on the load's core, where it would wait for the load.
if (cores) confine(Number(basename(readlinkSync("/proc/thread-self"))), cores);
const client = new pg.Client({ connectionString: databaseUrl, query_timeout: 30_000 });
await client.connect();
await client.query(BARE_TABLE);
for (; ; await sleep(APART_MS)) parentPort?.postMessage(await timed(() => client.query(BARE_COMMIT)));
