import { setTimeout as sleep } from "node:timers/promises";
import { parentPort, workerData } from "node:worker_threads";
import pg from "pg";
import { timed } from "./statistics.ts";

const APART_MS = 100;

const client = new pg.Client({ connectionString: String(workerData), query_timeout: 30_000 });
await client.connect();
await client.query("create table if not exists bare_commits (n integer)");
for (; ; await sleep(APART_MS))
  parentPort?.postMessage(await timed(() => client.query("insert into bare_commits values (1)")));
