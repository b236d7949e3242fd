import { once } from "node:events";
import { expect, inject, onTestFinished, test, vi } from "vitest";
import { KEEP_MS, Pool } from "../../src/store/postgres-pool.ts";

function poolOf(max) {
  const pool = new Pool({ connectionString: `${inject("postgresUrl")}/postgres`, max });
  let ending = null;
  const end = () => (ending ??= pool.end());
  onTestFinished(end);
  return { pool, end };
}

test("the last connection is kept at hand for one taker, and a broken one for none", async () => {
  const { pool } = poolOf(2);
  const [first, second] = [await pool.connect(), await pool.connect()];
  for (const client of [first, second]) pool.release(client, false);
  expect([pool.takeAtHand() === first, pool.takeAtHand()]).toEqual([true, undefined]);
  pool.release(first, true);
  expect(pool.takeAtHand()).toBeUndefined();
});

test("whoever waits for a connection gets it before it is kept", async () => {
  const { pool } = poolOf(1);
  const client = await pool.connect();
  const waiting = pool.connect();
  pool.release(client, false);
  expect([pool.takeAtHand(), (await waiting) === client]).toEqual([undefined, true]);
  pool.release(client, false);
});

test.each(["at hand", "in use"])("a connection that the server ends %s is not lent again", async (when) => {
  const { pool } = poolOf(2);
  const [victim, other] = [await pool.connect(), await pool.connect()];
  if (when === "at hand") pool.release(victim, false);
  const lost = once(victim, "error");
  await other.query("select pg_terminate_backend($1)", [victim.processID]);
  await lost;
  if (when === "in use") pool.release(victim, false);
  expect(pool.takeAtHand()).toBeUndefined();
  const next = await pool.connect();
  expect((await next.query("select 1 as n")).rows).toEqual([{ n: 1 }]);
  for (const client of [next, other]) pool.release(client, false);
});

test("a connection at hand goes back in time, so that it can be closed when it idles", async () => {
  const { pool } = poolOf(1);
  const client = await pool.connect();
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => vi.useRealTimers());
  pool.release(client, false);
  vi.advanceTimersByTime(KEEP_MS);
  expect([pool.takeAtHand(), (await pool.connect()) === client]).toEqual([undefined, true]);
  pool.release(client, false);
});

test("the end closes the connection at hand, and one that comes back later", async () => {
  const { pool, end } = poolOf(2);
  const clients = [await pool.connect(), await pool.connect()];
  const closed = clients.map((client) => once(client, "end"));
  pool.release(clients[0], false);
  const ending = end();
  pool.release(clients[1], false);
  await Promise.all([ending, ...closed]);
  expect(pool.takeAtHand()).toBeUndefined();
});
