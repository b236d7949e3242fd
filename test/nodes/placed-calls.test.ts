import { describe, expect, test } from "vitest";
import { DIAL_GRACE_MS } from "../../src/call/outbound.ts";
import { STOCK_LINES } from "../../src/core/stock-lines.ts";
import { ORDER_KEPT_MS } from "../../src/runtime/dials.ts";
import { PATIENCE_MS } from "../../src/store/patience.ts";
import { INPUT, MESSAGE, OPENINGS, pickedUp, reminder } from "../faults/reminder.ts";
import { shop } from "../faults/shop.ts";
import { cluster } from "../support/cluster.ts";
import { CARRIERS, eventually } from "../support/rig.ts";

const RING_MS = 30_000;

const orders = ({ db }) => db.query("select * from ringfence_dials");

async function journalled(it, runId) {
  const journal = await it.server.runtime.store.journal(runId);
  return journal.map(({ input }) => input.cause ?? input.verdict ?? input.kind);
}

function api({ server }, path, body) {
  const headers = { authorization: `Bearer ${server.adminToken}` };
  return fetch(`${server.url}/api${path}`, {
    headers,
    ...(body && { method: "POST", body: JSON.stringify(body) }),
  });
}

describe.each(CARRIERS)("on %s, a placed call", (carrier) => {
  test("is ringing on any node, and is answered on another once its own has died", async () => {
    const it = await cluster(reminder(), carrier);
    const { leg, runId } = await it.place(INPUT);
    it.nodes[0].crash();
    expect(await (await api(it, `/runs/${runId}`)).json()).toMatchObject({ status: "ringing" });

    const call = it.follow(await leg.answer());
    await leg.detect("human");
    await call.quiet();
    await eventually(async () => (await orders(it)).length === 0);
    await call.keyIn("1");
    await call.over();
    expect([call.said(), await it.runs()]).toMatchObject([
      ["Hello Acme, can you come?", "Goodbye."],
      [{ id: runId, state: "confirmed" }],
    ]);
    it.expectNoViolations();
  });

  test("that another node has answered is not hung up at its own node's deadline", async () => {
    const it = await cluster(reminder({ meta: { say: "Hello." }, on: { YES: "confirmed" } }), carrier);
    const { leg, runId } = await it.place({ ...INPUT, ringSeconds: 5, detectVoicemail: false });
    it.steer(it.nodes[1]);
    const call = it.follow(await leg.answer());
    await call.quiet();
    await it.clock.advance(5_000 + DIAL_GRACE_MS);
    await it.nodes[0].server.calls.finished();
    expect([leg.status, await journalled(it, runId), it.nodes[0].server.calls.count]).toEqual([
      "in-progress",
      ["start"],
      0,
    ]);
  });

  test("that is busy gets one run, and its own node has the slot back", async () => {
    const it = await cluster(reminder(), carrier, { MAX_CALLS: "1" });
    const { leg, runId } = await it.place(INPUT);
    it.steer(it.nodes[1]);
    await leg.busy();
    expect([await journalled(it, runId), await orders(it)]).toEqual([["start", "busy"], []]);
    it.steer(it.nodes[0]);
    await it.place(INPUT);
    it.expectNoViolations();
  });

  test("whose node died, and that nobody reports on, is ended once by the nodes that sweep", async () => {
    const it = await cluster([reminder(), reminder(), reminder()], carrier);
    const { leg, runId } = await it.place(INPUT);
    const sweep = () => Promise.all(it.nodes.slice(1).map(({ server }) => server.recovery.sweep()));
    leg.stop();
    it.nodes[0].crash();
    await it.clock.advance(RING_MS + DIAL_GRACE_MS - 1);
    await sweep();
    expect([leg.status, await it.runs()]).toEqual(["ringing", []]);
    await it.clock.advance(1);
    await sweep();
    expect([leg.status, await journalled(it, runId), await orders(it)]).toEqual([
      "canceled",
      ["start", "no_answer"],
      [],
    ]);
  });

  test("takes its voicemail verdict at a node that does not hold it", async () => {
    const it = await cluster(reminder(), carrier);
    const { call, leg } = await pickedUp(it);
    await call.playUntil(() => call.phone.playedMs >= 300);
    it.steer(it.nodes[1]);
    await leg.detect("machine");
    await eventually(() => call.phone.clears === 1);
    await call.over();
    expect([call.said().at(-1), it.nodes[0].ends]).toEqual([MESSAGE, ["flow_finished"]]);
  });

  test("keeps a verdict that comes before its run", async () => {
    const it = await cluster(reminder(), carrier);
    const { leg, runId } = await it.place(INPUT);
    await it.nodes[1].server.calls.answeredBy(runId, "voicemail");
    const call = it.follow(await leg.answer());
    await call.over();
    expect([call.said().at(-1), await orders(it)]).toEqual([MESSAGE, []]);
  });

  test("still waits for its verdict on the node that takes it up", async () => {
    const it = await cluster(reminder(OPENINGS["hangs up"]), carrier);
    const { call, leg } = await pickedUp(it);
    await call.playUntil(() => call.phone.playedMs >= 300);
    it.nodes[0].crash();
    await call.playUntil(() => call.said().includes(STOCK_LINES.reconnected) && call.said().length === 3);
    await call.playUntil(() => !call.phone.playing && call.activity !== "speaking");
    await leg.detect("machine");
    await call.over();
    expect(call.said().at(-1)).toBe(MESSAGE);
  });

  test("rings on through a drain", async () => {
    const it = await cluster(reminder(), carrier, { DRAIN_SECONDS: "0" });
    const { leg } = await it.place(INPUT);
    const [leaving] = it.nodes;
    await leaving.server.drain();
    await leaving.stop();
    const call = it.follow(await leg.answer());
    await call.quiet();
    expect(call.said()).toEqual(["Hello Acme, can you come?"]);
  });

  test("is cancelled by a drain if no other node has its flow", async () => {
    const it = await cluster([reminder(), shop()], carrier, { DRAIN_SECONDS: "0" });
    const { leg, runId } = await it.place(INPUT);
    await it.nodes[0].server.drain();
    await it.nodes[0].stop();
    expect([leg.status, await journalled(it, runId), await orders(it)]).toEqual([
      "canceled",
      ["start", "server_stopped"],
      [],
    ]);
  });

  test("that reaches a node without its flow is left to one that has it", async () => {
    const it = await cluster([reminder(), shop()], carrier);
    const [placing, stranger] = it.nodes;
    const [first, second] = [await it.place(INPUT), await it.place(INPUT)];
    it.steer(stranger);
    await first.leg.busy();
    await placing.server.recovery.sweep();
    expect(await journalled(it, first.runId)).toEqual(["start", "busy"]);

    it.steer(() => (stranger.ends.length === 0 ? stranger : placing));
    const call = it.follow(await second.leg.answer());
    await call.playUntil(() => call.activity === "listening");
    expect([stranger.ends, call.said()]).toEqual([["handed_over"], ["Hello Acme, can you come?"]]);
  });
});

test("no phone rings while the order cannot be stored", async () => {
  const it = await cluster(reminder());
  it.nodes[0].loseDatabase();
  let response = null;
  void api(it, "/calls", { ...INPUT, to: "+12025550177", from: "+12025550100" }).then((given) => {
    response = given;
  });
  await eventually(() => it.clock.advance(PATIENCE_MS).then(() => response));
  it.nodes[0].reachDatabase();
  expect([response.status, (await response.json()).error, it.carrier.requests]).toEqual([
    503,
    expect.stringMatching(/not placed, because the database/),
    [],
  ]);
});

test("an order for a flow that no node serves any more is not kept for ever", async () => {
  const it = await cluster([reminder(), shop()]);
  const { leg } = await it.place(INPUT);
  leg.stop();
  it.nodes[0].crash();
  for (const [ms, left] of [
    [ORDER_KEPT_MS, 1],
    [2 * RING_MS, 0],
  ]) {
    await it.clock.advance(ms);
    await it.nodes[1].server.recovery.sweep();
    expect(await orders(it)).toHaveLength(left);
  }
});
