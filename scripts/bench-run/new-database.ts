import { randomBytes } from "node:crypto";
import pg from "pg";

const WAIT_MS = 60_000;

async function run(url: string, sql: string): Promise<void> {
  const client = new pg.Client({
    connectionString: url,
    connectionTimeoutMillis: WAIT_MS,
    query_timeout: WAIT_MS,
  });
  await client.connect();
  await client.query(sql).finally(() => client.end());
}

/** An empty database on the same server, which is dropped with `parts`. Gives its address. */
export async function newDatabase(serverUrl: string, parts: AsyncDisposableStack): Promise<string> {
  const name = `bench_${randomBytes(6).toString("hex")}`;
  await run(serverUrl, `create database ${name}`);
  parts.defer(() => run(serverUrl, `drop database ${name} with (force)`));
  return new URL(name, serverUrl).href;
}
