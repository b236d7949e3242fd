import { defineFlow } from "ringfence";
import { describe, expect, test } from "vitest";
import { SPARE_MS } from "../../src/voice/openai/spare-sockets.ts";
import { CARRIERS, eventually, PUBLIC_URL, rig } from "../support/rig.ts";
import { lastInput, shop } from "./shop.ts";

const SALES = "+12025550101";
const SUPPORT = "+12025550102";

const desk = (name) =>
  defineFlow({
    name,
    context: ({ call }) => ({ ...call }),
    actions: { FINISH: {} },
    machine: {
      initial: "open",
      states: {
        open: { meta: { say: `${name}: {direction} from {from} to {to}.` }, on: { FINISH: "done" } },
        done: { type: "final" },
      },
    },
  });

describe.each(CARRIERS)("on %s", (carrier) => {
  test("a webhook is checked against the public https address, though it comes by plain http", async () => {
    const it = await rig(shop(), carrier);
    expect([PUBLIC_URL, it.server.url].map((url) => new URL(url).protocol)).toEqual(["https:", "http:"]);
    expect((await it.answered()).state).toBe("choosing");
    it.expectNoViolations();
  });

  test("a webhook that is unsigned or altered is refused", async () => {
    const it = await rig(shop(), carrier);
    const forgeries = ["unsigned", "altered", ...(carrier === "telnyx" ? ["stale"] : [])];
    for (const forgery of forgeries) expect(await it.carrier.postWebhook(it.address, forgery)).toBe(403);
    expect([it.carrier.requests, await it.runs()]).toEqual([[], []]);
  });

  test("a webhook that comes twice at the same moment starts one run, which greets once", async () => {
    const it = await rig(shop(), carrier);
    const call = await it.answered({ repeatWebhook: true });
    expect([(await it.runs()).length, it.openai.sessions.length, call.said().length]).toEqual([1, 1, 1]);
    await call.phone.hangUp();
    await call.over();
    expect(it.server.calls.count).toBe(0);
    it.expectNoViolations();
  });

  test("a caller who leaves before the call is answered leaves nothing open", async () => {
    const it = await rig(shop(), carrier);
    // Twilio sends nothing more for such a call: it just never opens the stream.
    if (carrier === "twilio") await it.carrier.offer(it.address);
    else await it.dial({ hangUpFirst: true });
    await it.clock.advance(SPARE_MS);
    await Promise.all(it.openai.sessions.map(({ closed }) => closed));
    const told = it.openai.sessions.flatMap(({ received }) => received);
    expect([it.carrier.requests, await it.runs(), told]).toEqual([[], [], []]);
    expect([it.server.calls.count, it.clock.pending]).toEqual([0, 0]);
  });

  test("nor does one who leaves while the model is still being opened", async () => {
    const it = await rig(shop(), carrier);
    const release = it.openai.holdUpdates();
    const call = await it.dial();
    const session = await it.openai.session();
    await eventually(() => session.received.length > 0);
    await call.phone.hangUp();
    await call.over();
    release();
    await session.closed;
    expect([session.responses, it.server.calls.count]).toEqual([[], 0]);
    expect(await lastInput(call)).toMatchObject({ kind: "hangup", cause: "caller_hung_up" });
    await eventually(() => it.clock.pending === 0);
  });

  test("the dialled number picks the flow, which knows both numbers, and any other number is refused", async () => {
    const listings = [
      { flow: desk("sales"), number: SALES },
      { flow: desk("support"), number: SUPPORT },
    ];
    const it = await rig(listings, carrier);
    const from = "+12025550144";
    const calls = [await it.answered({ from, to: SUPPORT }), await it.answered({ from, to: SALES })];
    expect(calls.map((call) => call.said())).toEqual([
      [`support: inbound from ${from} to ${SUPPORT}.`],
      [`sales: inbound from ${from} to ${SALES}.`],
    ]);

    await expect(it.dial({ to: "+12025550103" })).rejects.toThrow(/reject/i);
    expect((await it.runs()).map(({ flow }) => flow).sort()).toEqual(["sales", "support"]);
    it.expectNoViolations();
  });
});
