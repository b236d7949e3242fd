import { describe, expect, test } from "vitest";
import { STOCK_LINES } from "../../src/core/stock-lines.ts";
import { chosen, lastInput, shop } from "../faults/shop.ts";
import { cluster } from "../support/cluster.ts";
import { CARRIERS, eventually } from "../support/rig.ts";

const apologies = (call) => call.said().filter((it) => it.includes(STOCK_LINES.reconnected)).length;

async function resumed(call, times) {
  await call.playUntil(() => apologies(call) === times);
  await call.quiet();
}

describe.each(CARRIERS)("on %s", (carrier) => {
  test("a call survives drop after drop while each request goes to the next node", async () => {
    const it = await cluster([shop(), shop(), shop()], carrier);
    let turn = 0;
    it.steer(() => it.nodes[turn++ % 3]);
    const call = await chosen(it);
    for (let drop = 1; drop <= 4; drop++) {
      call.phone.dropStream();
      await resumed(call, drop);
    }
    await call.keyIn("9");
    await call.over();
    expect([call.phone.streams, (await lastInput(call)).cause]).toEqual([5, "flow_finished"]);
    it.expectNoViolations();
  });

  test("a holder whose stream is wrongly said to have ended keeps the call by still hearing it", async () => {
    const it = await cluster(shop(), carrier);
    const call = await chosen(it);
    const { run, release } = await it.nodes[0].server.runtime.take(call.events("started")[0].runId);
    await it.nodes[1].server.calls.streamEnded(carrier, call.phone.id, 0);
    await eventually(() => run.snapshot.graceEndsAt !== undefined);
    await eventually(() => it.clock.advance(100).then(() => run.snapshot.graceEndsAt === undefined));
    release();
    expect([(await lastInput(call)).kind, apologies(call), call.phone.streams]).toEqual(["attach", 0, 1]);
  });

  test("a full node does not hang up a live call whose first stream it is offered again", async () => {
    const it = await cluster(shop(), carrier, { MAX_CALLS: "1" });
    const offer = await it.carrier.offer(it.address);
    const call = it.follow(await offer.connect());
    await call.quiet();
    it.steer(it.nodes[1]);
    await it.answered();
    await (await offer.probe()).closed;
    expect(call.phone.status).toBe("in-progress");
  });
});

test("twilio's request for a new stream is tried again when it meets a node that is down", async () => {
  const it = await cluster(shop(), "twilio");
  const call = await chosen(it);
  let tries = 0;
  it.steer((head) => (head.includes("/twilio/resume") && ++tries < 3 ? undefined : it.nodes[1]));
  it.nodes[0].crash();
  await resumed(call, 1);
  expect([tries, call.state]).toEqual([3, "chosen"]);
  it.expectNoViolations();
});

test("telnyx's hang-up ends the run at a node that never had the call", async () => {
  const it = await cluster(shop(), "telnyx");
  const call = await chosen(it);
  it.steer(() => undefined);
  it.nodes[0].crash();
  await call.phone.streamClosed;
  it.steer((head) => (head.startsWith("POST") ? it.nodes[1] : undefined));
  await call.phone.hangUp();
  const causes = (await call.journal()).flatMap(({ input }) => input.cause ?? []);
  expect([causes, (await it.runs())[0].status]).toEqual([["caller_hung_up"], "abandoned"]);
});
