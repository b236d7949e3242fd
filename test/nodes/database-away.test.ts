import { describe, expect, test, vi } from "vitest";
import { STOCK_LINES } from "../../src/core/stock-lines.ts";
import { systemClock } from "../../src/host/clock.ts";
import { hasPeer } from "../../src/runtime/peers.ts";
import { DatabaseAwayError } from "../../src/store/database.ts";
import { PATIENCE_MS } from "../../src/store/patience.ts";
import { chosen, shop } from "../faults/shop.ts";
import { cluster } from "../support/cluster.ts";
import { newDatabase } from "../support/databases.ts";
import { liveRun } from "../support/live-run.ts";
import { act, CARRIERS, eventually } from "../support/rig.ts";

/** A call at the question "Shall I order it?", whose node has just lost Postgres. */
async function outage(carrier, order) {
  const orders = [];
  const it = await cluster([shop({ order: order ?? ((item) => orders.push(item)) })], carrier);
  const call = await chosen(it);
  const [node] = it.nodes;
  const readiness = async () => (await fetch(`${node.server.url}/readyz`)).status;
  /** Each try needs real sockets to fail, so the clock moves in small steps. */
  const until = (condition) =>
    eventually(async () => {
      await it.clock.advance(50);
      return condition();
    });
  const lose = async () => {
    node.loseDatabase();
    await eventually(async () => (await readiness()) === 503);
  };
  return { ...it, call, node, orders, readiness, until, lose };
}

test("a write that gets no answer stays in doubt, and if it lands after all its effect runs once", async () => {
  const orders = [];
  const it = await liveRun(shop({ order: (item) => orders.push(item) }));
  await it.act("CHOOSE", { item: "4711" });
  const { store } = it.runtime;
  const append = store.append.bind(store);
  let land = async () => {};
  vi.spyOn(store, "append").mockImplementation(async (...args) => {
    land = () => append(...args);
    await it.clock.advance(PATIENCE_MS);
    throw new DatabaseAwayError("Query read timeout", true);
  });
  expect(await it.act("ORDER")).toMatchObject({ success: false, reason: "unavailable" });
  expect([it.run.inDoubt, orders]).toEqual([true, []]);

  vi.mocked(store.append).mockRestore();
  await land();
  await it.run.refresh();
  await it.runtime.idle();
  expect([it.run.inDoubt, orders, it.run.view.state]).toEqual([false, ["4711"], "ordered"]);
});

test("a server that is silent for too long is taken to be away", async () => {
  const db = await newDatabase();
  const stall = (handle) => handle.query("select pg_sleep(30)");
  await expect(stall(db.reserved(20))).rejects.toMatchObject({ name: "DatabaseAwayError", sent: true });
  // Its commit was never sent.
  await expect(db.reserved(20).transaction(stall)).rejects.toMatchObject({
    name: "DatabaseAwayError",
    sent: false,
  });
  expect(await db.reserved(30_000).query("select 1 as one")).toEqual([{ one: 1 }]);
});

test("a silent database holds up neither a carrier's request for a stream nor a drain", async () => {
  const it = await cluster([shop()]);
  const { runtime, calls } = it.nodes[0].server;
  const answer = Promise.withResolvers();
  const spies = [
    vi.spyOn(runtime.store, "ofCall").mockReturnValue(answer.promise),
    vi.spyOn(runtime.services.queue, "liveNodes").mockReturnValue(answer.promise),
    vi.spyOn(systemClock, "after").mockImplementation(it.clock.after.bind(it.clock)),
  ];
  const asked = [
    calls.streamEnded("twilio", "CA1", 0),
    hasPeer(runtime, "shop", 1).catch(({ name }) => name),
  ];
  for (const spy of spies) spy.mockRestore();
  await it.clock.advance(2_000);
  expect(await Promise.all(asked)).toEqual(["wanted", "DeadlineError"]);
  answer.resolve();
});

test("an action that proves to be stored is reported so, whatever fails next", async () => {
  const it = await liveRun(shop());
  const { store } = it.runtime;
  const append = store.append.bind(store);
  vi.spyOn(store, "append").mockImplementationOnce(async (...args) => {
    await append(...args);
    await it.clock.advance(PATIENCE_MS);
    throw new DatabaseAwayError("Connection lost", true);
  });
  vi.spyOn(store, "entryOf").mockRejectedValue(new DatabaseAwayError("Away", false));
  expect(await it.act("CHOOSE", { item: "4711" })).toMatchObject({ success: true, state: "chosen" });
});

test("a flow's slow transactions cannot keep a step from being stored", async () => {
  const it = await liveRun(shop());
  const slow = Promise.withResolvers();
  const held = Array.from({ length: 12 }, () => it.db.transaction(() => slow.promise));
  expect(await it.act("CHOOSE", { item: "4711" })).toMatchObject({ success: true });
  slow.resolve();
  await Promise.all(held);
});

describe.each(CARRIERS)("on %s, while Postgres is away", (carrier) => {
  test("for a moment, the caller holds and the action then goes through once", async () => {
    const { call, node, orders, until, lose, readiness } = await outage(carrier);
    await lose();
    await call.speak("yes", [act("ORDER")]);
    await until(() => call.said().includes(STOCK_LINES.holding));
    expect([orders, call.events("tool").length]).toEqual([[], 1]);

    node.reachDatabase();
    await until(() => call.state === "ordered");
    expect([orders, await readiness()]).toEqual([["4711"], 200]);
  });

  test.each(["speech", "keypad"])(
    "for longer, an action by %s is not done, and can be taken later",
    async (via) => {
      const { call, node, orders, until, lose, clock } = await outage(carrier);
      await lose();
      const since = clock.now();
      await (via === "speech" ? call.speak("yes", [act("ORDER")]) : call.press("1"));
      await until(() => call.said().includes(STOCK_LINES.unavailable));
      expect(clock.now() - since).toBeGreaterThanOrEqual(PATIENCE_MS);
      expect(call.events("tool").at(-1)).toMatchObject({ accepted: false, reason: "unavailable" });
      await call.quiet();
      expect([call.state, orders]).toEqual(["chosen", []]);

      node.reachDatabase();
      await call.keyIn("1");
      expect([call.state, orders]).toEqual(["ordered", ["4711"]]);
    },
  );

  test("an effect's result is not told until it has been stored", async () => {
    const write = Promise.withResolvers();
    const { call, node, until, lose } = await outage(carrier, () => write.promise);
    await call.press("1");
    await eventually(() => call.state === "ordering");
    await lose();
    write.resolve("R7");
    await until(() => call.said().includes(STOCK_LINES.stillHolding));
    expect(call.state).toBe("ordering");

    node.reachDatabase();
    await until(() => call.state === "ordered");
  });

  test("a new caller is told, and hung up on", async () => {
    const { dial, until, lose } = await outage(carrier);
    await lose();
    const second = await dial();
    await until(() => second.phone.status === "completed");
    expect(second.said().at(-1)).toBe(STOCK_LINES.broken);
  });
});
