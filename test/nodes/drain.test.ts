import { defineFlow } from "ringfence";
import { describe, expect, test, vi } from "vitest";
import { PAUSE_WAIT_MS } from "../../src/call/drain.ts";
import { STOCK_LINES } from "../../src/core/stock-lines.ts";
import { hasPeer } from "../../src/runtime/peers.ts";
import { chosen, lastInput, shop } from "../faults/shop.ts";
import { cluster } from "../support/cluster.ts";
import { CARRIERS, eventually, rig } from "../support/rig.ts";

const readiness = async ({ url }) => (await fetch(`${url}/readyz`)).status;

describe.each(CARRIERS)("on %s, a draining node", (carrier) => {
  test("is not ready, sends new calls elsewhere, and stops as soon as its last call has finished", async () => {
    const it = await rig(shop(), carrier);
    const call = await chosen(it);
    expect(await readiness(it.server)).toBe(200);
    const drained = it.server.drain();
    expect([await readiness(it.server), await it.carrier.postWebhook(it.address)]).toEqual([503, 503]);

    await call.keyIn("9");
    await call.over();
    await drained;
    expect(await it.runs()).toMatchObject([{ status: "done" }]);
  });

  test("hands a call that is still going to another node", async () => {
    const it = await cluster(shop(), carrier, { DRAIN_SECONDS: "5" });
    const call = await chosen(it);
    const [leaving, staying] = it.nodes;
    const drained = leaving.server.drain();
    // The proxy has not yet seen that it is unready, and sends it one more stream.
    let streams = 0;
    it.steer((head) => (head.startsWith("GET") && streams++ > 0 ? staying : leaving));
    await it.clock.advance(4_900);
    expect(call.phone.streams).toBe(1);

    await it.clock.advance(100);
    await call.playUntil(() => call.said().includes(STOCK_LINES.reconnected));
    await drained;
    await leaving.stop();
    it.steer(staying);
    await call.quiet();
    await call.keyIn("9");
    await call.over();
    expect([leaving.ends, staying.ends]).toEqual([["taken_over"], ["flow_finished"]]);
  });

  test("leaves a slow write to run once where it began, and the next node tells its result", async () => {
    const write = Promise.withResolvers();
    const order = vi.fn(() => write.promise);
    const it = await cluster(shop({ order }), carrier, { DRAIN_SECONDS: "0" });
    const call = await chosen(it);
    await call.press("1");
    await eventually(() => call.state === "ordering");
    it.steer(it.nodes[1]);
    const drained = it.nodes[0].server.drain();
    await hasPeer(it.nodes[0].server.runtime, "shop", 1);
    await eventually(() => it.clock.advance(100).then(() => call.phone.streams === 2));
    await call.playUntil(() => call.said().includes(STOCK_LINES.reconnected));
    await drained;
    write.resolve("R7");
    await call.playUntil(() => call.state === "ordered");
    expect(order).toHaveBeenCalledOnce();
  });

  test("does not hang up in the middle of a call's last words", async () => {
    const last = "Your reference is one two three four five six seven eight nine. ".repeat(3).trim();
    const flow = defineFlow({
      name: "closing",
      actions: { FINISH: { key: "9" } },
      machine: {
        initial: "asking",
        states: {
          asking: { meta: { say: "Finish?" }, on: { FINISH: "done" } },
          done: { type: "final", meta: { say: last } },
        },
      },
    });
    const it = await cluster(flow, carrier, { DRAIN_SECONDS: "0" });
    const call = await it.answered();
    await call.press("9");
    await eventually(() => call.state === "done");
    const began = it.clock.now();
    it.steer(it.nodes[1]);
    const drained = it.nodes[0].server.drain();
    await call.over();
    await drained;
    expect(it.clock.now() - began).toBeGreaterThan(PAUSE_WAIT_MS);
    expect(it.nodes.map(({ ends }) => ends)).toEqual([["handed_over"], ["flow_finished"]]);
    expect(call.said().join(" ")).toContain(`${STOCK_LINES.reconnected} ${last}`);
  });

  test("with no other node apologises and hangs up, but only once the caller has heard how a write ended", async () => {
    const write = Promise.withResolvers();
    const it = await rig(shop({ order: () => write.promise }), carrier, { DRAIN_SECONDS: "0" });
    const call = await chosen(it);
    await call.press("1");
    await eventually(() => call.state === "ordering");
    const drained = it.server.drain();
    await it.clock.advance(0);
    it.script.push([{ say: "Ordered.", ms: 300 }]);
    write.resolve("R7");
    await call.over();
    await drained;
    expect(call.said().slice(-2)).toEqual(["Ordered.", STOCK_LINES.stopping]);
    expect(await lastInput(call)).toMatchObject({ kind: "hangup", cause: "server_stopped" });
  });
});
