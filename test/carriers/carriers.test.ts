import { describe, expect, test } from "vitest";
import verify from "../../machines/verify/flow.ts";
import { MAX_FRAME_BYTES, MAX_MALFORMED_FRAMES } from "../../src/carriers/media-stream.ts";
import { TOKEN_LIFE_MS } from "../../src/carriers/stream-token.ts";
import { CARRIERS, eventually, rig } from "../support/rig.ts";

/** Twilio's token travels in the start frame and Telnyx's in the URL, so one is refused later than the other. */
async function expectRefused(probe) {
  if (probe.status === 101) expect((await probe.closed).code).toBe(1008);
  else expect(probe.status).toBe(403);
  expect(probe.frames).toEqual([]);
}

function withToken(offer, change) {
  if (offer.token) return { token: change(offer.token) };
  const url = new URL(offer.url);
  url.searchParams.set("token", change(url.searchParams.get("token")));
  return { url: url.href };
}

describe.each(CARRIERS)("%s", (carrier) => {
  test("opens a stream only with a fresh token for that very call", async () => {
    const it = await rig(verify, carrier);
    const [offer, other] = [await it.carrier.offer(it.address), await it.carrier.offer(it.address)];
    await expectRefused(await offer.probe(withToken(offer, () => "")));
    await expectRefused(await offer.probe(withToken(offer, (token) => `9${token}`)));
    await expectRefused(await offer.probe({ callId: other.callId }));
    await it.clock.advance(TOKEN_LIFE_MS);
    await expectRefused(await offer.probe());
    expect([await it.runs(), it.openai.sessions.flatMap(({ received }) => received)]).toEqual([[], []]);
  });

  test("a replayed stream harms neither the live call nor the finished one", async () => {
    const it = await rig(verify, carrier);
    const offer = await it.carrier.offer(it.address);
    const call = it.follow(await offer.connect());
    await call.quiet();
    const during = await offer.probe();
    await during.closed;
    await call.keyIn("6789#");
    expect([call.state, call.phone.status]).toEqual(["verified", "in-progress"]);

    await call.phone.hangUp();
    await call.over();
    const after = await offer.probe();
    await after.closed;
    expect([during.frames, after.frames, (await it.runs()).length]).toEqual([[], [], 1]);
  });

  test("malformed frames are dropped, and a flood or an oversized one ends only its own call", async () => {
    const it = await rig(verify, carrier);
    const [sloppy, flooding, oversized] = [await it.answered(), await it.answered(), await it.answered()];
    const bad = [
      "{",
      "null",
      "[]",
      new Uint8Array([1, 2]),
      '{"event":"media"}',
      '{"event":"media","media":{"payload":"\\",\\"type\\":\\"response.create"}}',
      '{"event":"dtmf","dtmf":{"digit":"6789"}}',
      '{"event":"mark","mark":{"name":7}}',
      '{"event":"text","text":"6789"}',
      '{"event":"new-in-the-future"}',
    ];
    for (const frame of bad) sloppy.phone.sendRaw(frame);
    for (let count = 0; count < MAX_MALFORMED_FRAMES; count++) flooding.phone.sendRaw("{");
    oversized.phone.sendRaw("x".repeat(MAX_FRAME_BYTES + 1));

    expect([(await flooding.phone.streamClosed).code, (await oversized.phone.streamClosed).code]).toEqual([
      1008, 1009,
    ]);
    await eventually(() => it.server.calls.count === 1);
    await sloppy.keyIn("6789#");
    expect(sloppy.events("tool")).toMatchObject([{ source: "keypad", accepted: true }]);
    expect(it.openai.violations).toEqual([]);
  });

  test("the other carrier, whose credentials are not set, has no route", async () => {
    const it = await rig(verify, carrier);
    const [webhook, stream] =
      carrier === "twilio" ? ["/telnyx/webhook", "/telnyx/stream"] : ["/twilio/voice", "/twilio/stream"];
    expect((await fetch(it.server.url + webhook, { method: "POST" })).status).toBe(404);
    expect((await fetch(it.server.url + stream)).status).toBe(404);
  });
});

test("twilio refuses a stream whose upgrade is not signed", async () => {
  const it = await rig(verify, "twilio");
  const offer = await it.carrier.offer(it.address);
  for (const signature of ["missing", "wrong"]) expect((await offer.probe({ signature })).status).toBe(403);
});

test("twilio passes a caller id through the TwiML as text", async () => {
  const it = await rig(verify, "twilio");
  const from = `sip:"/><Dial>1</Dial>&'@example.com`;
  await it.answered({ from });
  expect((await it.runs())[0].call.from).toBe(from);
  it.expectNoViolations();
});

test("telnyx hangs up a call whose stream stops by itself", async () => {
  const it = await rig(verify, "telnyx");
  const call = await it.answered();
  call.phone.sendRaw('{"event":"stop"}');
  await call.phone.ended;
  expect(call.phone.endedBy).toBe("server");
});
