import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { timed } from "./statistics.ts";

const APART_MS = 100;

/** Times one-row inserts, each a commit of its own, for as long as `work` runs. */
export async function withBareCommits<T>(
  databaseUrl: string,
  work: () => Promise<T>,
): Promise<{ result: T; commits: number[] }> {
  await using parts = new AsyncDisposableStack();
  const client = new pg.Client({ connectionString: databaseUrl, query_timeout: 30_000 });
  await client.connect();
  parts.defer(() => client.end());
  await client.query("create table if not exists bare_commits (n integer)");
  const commits: number[] = [];
  let working = true;
  const measure = async (): Promise<void> => {
    for (; working; await sleep(APART_MS))
      commits.push(await timed(() => client.query("insert into bare_commits values (1)")));
  };
  const done = work().finally(() => {
    working = false;
  });
  const [result] = await Promise.all([done, measure()]);
  return { result, commits };
}
