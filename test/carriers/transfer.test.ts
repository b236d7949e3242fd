import twilio from "twilio";
import { describe, expect, test } from "vitest";
import { RETURN_DEADLINE_MS, TRANSFER_GRACE_MS } from "../../src/carriers/transfer.ts";
import { CARRIERS, eventually, PUBLIC_URL, tone } from "../support/rig.ts";
import { bench, DESK, OURS, swallowed, transfer } from "./bench.ts";

const RING_MS = 20_000;
const isTransfer = ({ path, body }) => path.endsWith("/transfer") || body.includes("Dial");
const refusal = (status) => Response.json({}, { status });

async function ring(it, line, to = DESK) {
  const outcome = transfer(line, to, RING_MS);
  const leg = await it.carrier.ringing();
  await eventually(() => it.timers.size === 1);
  return { outcome, leg };
}

/** Loses every webhook about the other leg, from now on. */
function loseNews(it, leg) {
  it.faults.webhook = ({ url, body }) =>
    url.includes("/transfer/") || (!url.includes("/twilio/") && body.includes(leg.id))
      ? swallowed()
      : undefined;
}

describe.each(CARRIERS)("%s", (name) => {
  describe.each([{}, { repeatWebhook: true }, { reverseWebhooks: true }])("with %j", (delivery) => {
    test("an answered transfer leaves the two talking, whatever is then done to the line", async () => {
      const it = await bench(name, delivery);
      const { phone, line, heard } = await it.incoming({ repeatWebhook: false, ...delivery });
      const { outcome, leg } = await ring(it, line);
      await leg.answer();
      expect([await outcome, leg.to]).toEqual(["answered", DESK]);

      await Promise.all([phone.speak(tone(100)), it.clock.advance(200)]);
      it.switchboard.held.clear();
      line.close();
      await line.hangUp();
      await phone.streamClosed;
      await it.expectClean();
      await it.clock.advance(RING_MS + TRANSFER_GRACE_MS);
      expect([phone.status, leg.status]).toEqual(["in-progress", "in-progress"]);

      await leg.hangUp();
      await phone.ended;
      expect([heard.frames, heard.ends, it.switchboard.hangUps]).toEqual([0, [], []]);
      await it.expectClean();
    });

    test.each([
      ["busy", (leg) => leg.busy()],
      ["failed", (leg) => leg.fail()],
      ["no_answer", (_, clock) => clock.advance(RING_MS)],
    ])("after %s the same line plays and hears again", async (expected, miss) => {
      const it = await bench(name, delivery);
      const { phone, line, heard } = await it.incoming();
      const { outcome, leg } = await ring(it, line);
      await miss(leg, it.clock);
      expect(await outcome).toBe(expected);
      await it.expectTalking(phone, heard);
      expect([it.switchboard.connections.length, heard.ends, phone.status]).toEqual([1, [], "in-progress"]);
      await it.expectClean();
    });

    test("a caller who leaves while it rings is reported once, as the outcome", async () => {
      const it = await bench(name, delivery);
      const { phone, line, heard } = await it.incoming();
      const { outcome, leg } = await ring(it, line);
      await phone.hangUp();
      expect(await outcome).toBe("caller_gone");
      // With its webhooks kept back, Telnyx's leg has no id to cancel until it is answered.
      if (leg.status === "ringing" && delivery.reverseWebhooks) await leg.answer();
      await eventually(() => ["canceled", "completed"].includes(leg.status));
      expect([heard.ends, it.switchboard.hangUps]).toEqual([[], []]);
      await it.expectClean();
    });
  });

  test("a second transfer rings again, and a hang-up after a failed one is told as usual", async () => {
    const it = await bench(name);
    const { phone, line, heard } = await it.incoming();
    for (const to of [DESK, "sip:desk@pbx.example;x=a&y='b'"]) {
      const { outcome, leg } = await ring(it, line, to);
      await leg.busy();
      expect([await outcome, leg.to]).toEqual(["busy", to]);
    }
    await phone.hangUp();
    await eventually(() => heard.ends.length > 0);
    expect(heard.ends).toEqual([["caller_hung_up", false]]);
    expect(await transfer(line, DESK, RING_MS)).toBe("caller_gone");
    await it.expectClean();
  });

  test("hanging up while it rings ends both legs", async () => {
    const it = await bench(name);
    const { phone, line } = await it.incoming();
    const { outcome, leg } = await ring(it, line);
    expect(await transfer(line, DESK, RING_MS)).toBe("failed");
    await line.hangUp();
    expect([await outcome, phone.status]).toEqual(["caller_gone", "completed"]);
    await eventually(() => leg.status === "canceled");
    await it.expectClean();
  });

  test("a line closed while it rings leaves both legs alone, for another node", async () => {
    const it = await bench(name);
    const { phone, line } = await it.incoming();
    it.switchboard.streamEnded = async () => "ringing";
    const { outcome, leg } = await ring(it, line);
    line.close();
    await Promise.all([phone.streamClosed, outcome]);
    await it.expectClean();
    await leg.answer();
    expect([phone.status, leg.status]).toEqual(["in-progress", "in-progress"]);
  });

  test("a placed call shows our number to the other leg, and keeps its dial id", async () => {
    const it = await bench(name);
    const phone = await (await it.place()).leg.answer();
    const heard = await it.connection(0);
    const { outcome, leg } = await ring(it, heard.line);
    await leg.busy();
    expect([await outcome, leg.from]).toEqual(["busy", OURS]);
    phone.dropStream();
    expect((await it.connection(1)).line.dialId).toBe("dial-1");
    await it.expectClean();
  });

  test("a refused request fails, and the call goes on", async () => {
    const it = await bench(name);
    const { phone, line, heard } = await it.incoming();
    it.faults.rest = () => refusal(403);
    expect(await transfer(line, DESK, RING_MS)).toBe("failed");
    await it.expectTalking(phone, heard);
    await it.expectClean();
  });

  test("a request that finds the call over gives caller_gone", async () => {
    const it = await bench(name);
    const { phone, line, heard } = await it.incoming();
    it.faults.webhook = swallowed;
    it.faults.rest = () => phone.hangUp();
    expect([await transfer(line, DESK, RING_MS), heard.ends]).toEqual(["caller_gone", []]);
    await it.expectClean();
  });

  test("a request whose reply is lost does not spoil a transfer that is ringing", async () => {
    const it = await bench(name);
    const { phone, line } = await it.incoming();
    it.faults.rest = async (request) => {
      if (!isTransfer(request)) return undefined;
      await request.forward();
      if (name === "twilio") await phone.streamClosed;
      return refusal(502);
    };
    const outcome = transfer(line, DESK, RING_MS);
    const leg = await it.carrier.ringing();
    await eventually(async () => {
      await it.clock.advance(10);
      return it.logged.join().includes("request for a transfer failed");
    });
    await leg.answer();
    expect(await outcome).toBe("answered");
    await it.expectClean();
  });

  test("a stream that drops while it rings is replaced without a word to the listener", async () => {
    const it = await bench(name);
    const { phone, line, heard } = await it.incoming();
    const { outcome, leg } = await ring(it, line);
    phone.dropStream();
    await eventually(() => !line.streaming);
    await leg.busy();
    expect(await outcome).toBe("busy");
    await it.expectTalking(phone, heard);
    expect([phone.streams, it.switchboard.connections.length, heard.ends]).toEqual([2, 1, []]);
    await it.expectClean();
  });

  test("a caller who is not brought back is a lost stream, and the switchboard decides on the hang-up", async () => {
    const it = await bench(name);
    const { phone, line, heard } = await it.incoming({ neverReconnect: true });
    it.faults.rest = async (request) => void (isTransfer(request) && phone.dropStream());
    it.faults.webhook = ({ url, body }) => (/resume|streaming\./.test(url + body) ? swallowed() : undefined);
    const { outcome, leg } = await ring(it, line);
    await leg.busy();
    await eventually(() => name === "twilio" || it.carrier.requests.at(-1).path.endsWith("streaming_start"));
    await eventually(() => it.timers.size === 1);
    await it.clock.advance(RETURN_DEADLINE_MS);
    expect([await outcome, heard.ends]).toEqual(["busy", [["stream_lost", false]]]);
    if (name === "telnyx") expect(phone.status).toBe("in-progress");
    await it.expectClean();
  });

  test("when news of the answer is lost, the carrier is asked and the call is left alone", async () => {
    const it = await bench(name);
    const { phone, line } = await it.incoming();
    const { outcome, leg } = await ring(it, line);
    loseNews(it, leg);
    await leg.answer();
    await it.clock.advance(RING_MS + TRANSFER_GRACE_MS);
    expect([await outcome, phone.status, leg.status]).toEqual(["answered", "in-progress", "in-progress"]);
    await it.expectClean();
  });

  test("when news of a miss is lost, the caller is brought back at the deadline", async () => {
    const it = await bench(name);
    const { phone, line, heard } = await it.incoming();
    const { outcome, leg } = await ring(it, line);
    loseNews(it, leg);
    await it.clock.advance(RING_MS + TRANSFER_GRACE_MS);
    expect(await outcome).toBe("no_answer");
    await it.expectTalking(phone, heard);
    await it.expectClean();
  });

  test("when the carrier cannot be asked either, it settles and cuts nobody off", async () => {
    const it = await bench(name);
    const { phone, line } = await it.incoming();
    const { outcome, leg } = await ring(it, line);
    loseNews(it, leg);
    it.faults.rest = ({ method }) => (method === "GET" ? refusal(403) : undefined);
    await leg.answer();
    await it.clock.advance(RING_MS + TRANSFER_GRACE_MS);
    expect(await outcome).toBe(name === "twilio" ? "caller_gone" : "failed");
    await it.expectClean();
    expect([phone.status, leg.status]).toEqual(["in-progress", "in-progress"]);
  });
});

test("twilio waits for a new stream when the action beats the old stream's stop", async () => {
  const it = await bench("twilio");
  const { phone, line, heard } = await it.incoming();
  const update = Promise.withResolvers();
  it.faults.rest = ({ body }) => {
    update.resolve(new URLSearchParams(body).get("Twiml"));
    return Response.json({});
  };
  const outcome = transfer(line, DESK, RING_MS);
  const action = /action="([^"]+)"/
    .exec(await update.promise)[1]
    .replaceAll("&#38;", "&")
    .split("#")[0];
  const form = { CallSid: phone.id, CallStatus: "in-progress", DialCallStatus: "busy" };
  const signature = twilio.getExpectedTwilioSignature(it.carrier.settings.TWILIO_AUTH_TOKEN, action, form);
  await fetch(action.replace(PUBLIC_URL, it.address.serverUrl), {
    method: "POST",
    headers: { "x-twilio-signature": signature },
    body: new URLSearchParams(form),
  });
  expect(await outcome).toBe("busy");
  await it.expectTalking(phone, heard);
  expect([phone.streams, heard.ends]).toEqual([2, []]);
  await it.expectClean();
});

describe("telnyx", () => {
  /** A leg that Telnyx lets ring past its limit. */
  function ringOn(it) {
    it.faults.rest = ({ path, body }) => {
      if (!path.endsWith("/transfer")) return undefined;
      const { TELNYX_API_URL, TELNYX_API_KEY } = it.carrier.settings;
      return fetch(new URL(path, TELNYX_API_URL), {
        method: "POST",
        headers: { authorization: `Bearer ${TELNYX_API_KEY}`, "content-type": "application/json" },
        body: JSON.stringify({ ...JSON.parse(body), timeout_secs: 600 }),
      }).then(async (reply) => Response.json(await reply.json()));
    };
  }

  test("a leg that rings past its limit is cancelled, even when its id comes later", async () => {
    const it = await bench("telnyx");
    const { phone, line } = await it.incoming();
    const late = [];
    it.faults.webhook = ({ body, deliver }) =>
      body.includes("outgoing") && late.push(deliver) ? swallowed() : undefined;
    ringOn(it);
    const { outcome, leg } = await ring(it, line);
    await eventually(() => late.length === 1);
    await it.clock.advance(RING_MS + TRANSFER_GRACE_MS);
    expect([await outcome, leg.status]).toEqual(["no_answer", "ringing"]);
    it.faults.webhook = () => undefined;
    await late[0]();
    await eventually(() => leg.status === "canceled");
    expect(phone.status).toBe("in-progress");
    await it.expectClean();
  });

  test("a leg wrongly taken for answered does not strand the caller when it ends", async () => {
    const it = await bench("telnyx");
    const { phone, line } = await it.incoming();
    ringOn(it);
    const { outcome, leg } = await ring(it, line);
    it.faults.rest = ({ path }) => (path.includes("/call_events") ? Response.json({ data: [] }) : undefined);
    await it.clock.advance(RING_MS + TRANSFER_GRACE_MS);
    expect(await outcome).toBe("answered");
    await leg.busy();
    await phone.ended;
    await it.expectClean();
  });

  test("a short conversation whose end overtakes its answer still counts as answered", async () => {
    const it = await bench("telnyx");
    const { line } = await it.incoming();
    const { outcome, leg } = await ring(it, line);
    it.faults.webhook = ({ body }) =>
      body.includes("call.hangup") && body.includes(leg.id) ? undefined : swallowed();
    await leg.answer();
    await leg.hangUp();
    expect(await outcome).toBe("answered");
    await it.expectClean();
  });
});
