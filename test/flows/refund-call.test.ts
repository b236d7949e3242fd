import { describe, expect, onTestFinished, test, vi } from "vitest";
import refund from "../../machines/refund/flow.ts";
import { FakeClock } from "../../src/testing/fake-clock.ts";
import { DAY_MS } from "../approvals/expenses.ts";
import { addOperator, node } from "../approvals/node.ts";
import { act, CARRIERS, eventually, rig } from "../support/rig.ts";

const PAID = [{ cents: 120_00, approved_by: "clerk" }];
const payouts = (db) => db.query("select cents, approved_by from refund_payouts");

async function verified(it, order) {
  const call = await it.answered();
  await call.keyIn(`${order}#`);
  await call.keyIn("94107#");
  return call;
}

async function onHold(it) {
  const clerk = await addOperator(it.server, "clerk");
  const call = await verified(it, "2345");
  await call.speak("the shade is cracked", [act("CLASSIFY", { reason: "damaged" })]);
  await call.playUntil(() => call.said().some((text) => text.includes("Please hold")) && !call.phone.playing);
  const [request] = await clerk.waiting();
  return { clerk, call, request };
}

describe.each(CARRIERS)("a refund call on %s", (carrier) => {
  test("a small order is refunded by keypad alone", async () => {
    const it = await rig(refund, carrier);
    const call = await verified(it, "1234");
    await call.keyIn("2#");
    await call.over();
    expect(call.said().at(-1)).toBe("I have refunded $24.50 for the kettle. Goodbye.");
    expect(await it.db.query("select reason, status from refund_requests")).toEqual([
      { reason: "different_product", status: "paid" },
    ]);
    it.expectNoViolations();
  });

  test.each(["its own", "another"])("a caller on hold hears of an approval at %s node", async (which) => {
    const it = await rig(refund, carrier);
    const { clerk, call, request } = await onHold(it);
    const at = which === "another" ? await node(refund, { db: it.db, clock: it.clock }) : it.server;
    expect([request.onHold, await payouts(it.db)]).toEqual([true, []]);
    expect((await clerk.at(at).approve(request)).status).toBe(200);
    await call.over();
    expect(call.said().at(-1)).toBe("I have refunded $120.00 for the lamp. Goodbye.");
    expect(await payouts(it.db)).toEqual(PAID);
    it.expectNoViolations();
  });

  test("the hold ends politely, and the same digest is approved two days and a restart later", async () => {
    const it = await rig(refund, carrier);
    const { clerk, call, request } = await onHold(it);
    await it.waitOut(() => call.state === "awaitingApproval.afterCall");
    await call.over();
    expect(call.said()).toContain("Thank you for holding.");
    expect(call.said().at(-1)).toMatch(/^There is no answer yet/);
    expect(call.events("ended")).toMatchObject([{ cause: "flow_hung_up" }]);
    await it.server.close();

    const later = await node(refund, { db: it.db, clock: new FakeClock(it.clock.now() + 2 * DAY_MS) });
    expect(await clerk.at(later).waiting()).toEqual([{ ...request, onHold: false }]);
    await clerk.at(later).approve(request);
    await later.runtime.idle();
    expect([await later.stateOf(request.runId), await payouts(it.db)]).toEqual(["paid", PAID]);
    it.expectNoViolations();
  });

  test("a caller is told of a denial, and on ringing again that it was approved after all", async () => {
    const it = await rig(refund, carrier);
    const { clerk, call, request } = await onHold(it);
    await clerk.deny(request, "For staff only.");
    await call.over();
    expect(call.said().at(-1)).toBe("I am sorry, your refund was declined. Goodbye.");
    expect((await clerk.approve(request)).status).toBe(409);
    expect(await payouts(it.db)).toEqual([]);

    await clerk.approve((await clerk.waiting())[0]);
    await it.server.runtime.idle();
    const again = await verified(it, "2345");
    await again.over();
    expect(again.said().at(-1)).toBe("$120.00 for the lamp has been refunded already. Goodbye.");
    expect(await payouts(it.db)).toEqual(PAID);
    it.expectNoViolations();
  });

  test("a caller who hangs up on hold leaves a request that times out when it was to", async () => {
    const it = await rig(refund, carrier);
    const { clerk, call, request } = await onHold(it);
    await it.clock.advance(1_000);
    await call.phone.hangUp();
    await call.over();
    expect(await clerk.waiting()).toEqual([{ ...request, onHold: false }]);
    await it.server.close();

    const later = await node(refund, { db: it.db, clock: new FakeClock(Date.parse(request.deadline)) });
    expect((await clerk.at(later).approve(request)).status).toBe(409);
    await eventually(async () => (await later.stateOf(request.runId)) === "timedOut");
    expect(await payouts(it.db)).toEqual([]);
  });

  test.each([
    ["answer", "handedOver"],
    ["busy", "nobodyReached"],
  ])("a large order rings REFUND_DESK, and on %s ends in %s", async (reply, state) => {
    vi.stubEnv("REFUND_DESK", "+15555550188");
    onTestFinished(() => void vi.unstubAllEnvs());
    const it = await rig((await import("../../machines/refund/flow.ts?desk")).default, carrier);
    const call = await verified(it, "3456");
    await call.press("1#");
    await call.playUntil(() => call.activity === "connecting");
    const leg = await it.carrier.ringing();
    expect(leg.to).toBe("+15555550188");
    await leg[reply]();
    await eventually(async () => (await it.runs())[0].state === state);
    if (reply === "busy") {
      await call.over();
      expect(call.said().at(-1)).toMatch(/I cannot reach one\. Nothing has been refunded or requested/);
    }
    expect(await payouts(it.db)).toEqual([]);
  });
});
