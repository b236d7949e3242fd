import { generateKeyPairSync, sign } from "node:crypto";
import * as fc from "fast-check";
import twilio from "twilio";
import { expect, test } from "vitest";
import { decodeState, encodeState } from "../../src/carriers/telnyx/client-state.ts";
import { parseTwiml } from "../../src/testing/carriers/twilio/twiml.ts";
import { bench, CUSTOMER, DESK, OURS } from "../carriers/bench.ts";
import { PUBLIC_URL } from "../support/rig.ts";
import { anyText, onTheWire, runs, withBadPart } from "./damage.ts";

const wellFormed = anyText.map((text) => text.toWellFormed());
const locale = fc.constantFrom("en", "es");
const refusal = fc.record({ text: wellFormed, locale, overflow: fc.constantFrom(DESK, undefined) });
const setRoom = ({ switchboard }, refused) =>
  Object.assign(switchboard, { hasRoom: !refused, turnAway: () => refused });

test("twilio: any signed form gets valid TwiML or a 400, and none passes with another's signature", async () => {
  const it = await bench("twilio");
  const fields = (good) => {
    const either = ([name, values]) => [name, fc.oneof(fc.constantFrom(...values), wellFormed)];
    return fc.record(Object.fromEntries(Object.entries(good).map(either)), { requiredKeys: [] });
  };
  const paths =
    "voice voice resume transfer/answered transfer/ended overflow/ended placed/answered placed/ended";
  const request = fc.record({
    path: fc.constantFrom(...paths.split(" "), "placed/detected"),
    query: fields({
      serial: ["1", "-1"],
      dial: ["d1"],
      transfer: ["a2V5"],
      say: ["U29ycnk"],
      locale: ["es"],
    }),
    form: fields({
      CallSid: ["CA1"],
      From: [CUSTOMER],
      To: [OURS],
      CallStatus: ["ringing", "completed"],
      DialCallStatus: ["busy", "completed"],
      AnsweredBy: ["human"],
    }),
  });
  it.faults.rest = () => Response.json({});
  const verbs = new Set();

  const property = fc.asyncProperty(request, fc.option(refusal, { freq: 2 }), async (given, refused) => {
    setRoom(it, refused);
    const { path, query, form } = given;
    const target = `/twilio/${path}?${new URLSearchParams({ n: "1", ...query })}`;
    const token = it.carrier.settings.TWILIO_AUTH_TOKEN;
    const headers = {
      "x-twilio-signature": twilio.getExpectedTwilioSignature(token, PUBLIC_URL + target, form),
    };
    const post = (sent) =>
      fetch(it.address.serverUrl + target, { method: "POST", headers, body: new URLSearchParams(sent) });
    const [reply, forged] = await Promise.all([post(form), post({ ...form, To: `${form.To}0` })]);
    expect([reply.status, forged.status]).toEqual([form.CallSid ? 200 : 400, 403]);
    const [text] = await Promise.all([reply.text(), forged.text()]);
    for (const { verb } of reply.ok ? parseTwiml(text) : []) verbs.add(verb);
  });
  await fc.assert(property, runs(300));
  expect([...verbs]).toEqual(expect.arrayContaining(["Connect", "Dial", "Hangup", "Say"]));
});

const clientState = fc.oneof(
  fc.record({ role: fc.constant("call"), dial: wellFormed, serial: fc.nat(30) }),
  fc.record({ role: fc.constant("bridged"), dial: wellFormed }),
  refusal.map((it) => ({ role: "turned_away", ...it })),
  fc.record({ role: fc.constant("overflow_leg"), text: wellFormed, locale, call: fc.constant("v3:2") }),
);

test("telnyx: a client state comes back as it went", async () => {
  const property = fc.property(
    clientState,
    (state) => void expect(decodeState(encodeState(state))).toEqual(state),
  );
  await fc.assert(property, runs(200));
});

test("telnyx: any signed body gets a 200 or a 400, and commands only a call", async () => {
  const { publicKey, privateKey } = generateKeyPairSync("ed25519");
  const TELNYX_PUBLIC_KEY = Buffer.from(publicKey.export({ format: "jwk" }).x, "base64url").toString(
    "base64",
  );
  const it = await bench("telnyx", { env: { TELNYX_PUBLIC_KEY } });
  const commands = new Set();
  it.faults.rest = ({ path }) => {
    commands.add(path.replace(/^\/v2\/calls\/[^/]+/, ""));
    return Response.json({ data: { is_alive: true, call_leg_id: "l", call_session_id: "s" } });
  };
  const types = "initiated answered hangup bridged speak.ended machine.premium.detection.ended".split(" ");
  const payload = fc.record({
    call_control_id: fc.uuid().map((id) => `v3:${id}`),
    client_state: fc.oneof(clientState, withBadPart(clientState)).map(encodeState),
    direction: fc.constant("incoming"),
    from: fc.constant(CUSTOMER),
    to: fc.constant(OURS),
    stream_url: fc.oneof(fc.constant("wss://example.com/?serial=1"), wellFormed),
  });
  const type = fc.constantFrom(
    ...types.map((name) => `call.${name}`),
    "streaming.failed",
    "streaming.stopped",
  );
  const event = fc.record({ data: fc.record({ id: fc.uuid(), event_type: type, payload }) });

  const property = fc.asyncProperty(
    onTheWire(event),
    fc.option(refusal, { freq: 2 }),
    async (body, refused) => {
      setRoom(it, refused);
      const timestamp = String(Math.floor(it.clock.now() / 1000));
      const signature = sign(null, Buffer.from(`${timestamp}|${body}`), privateKey).toString("base64");
      const headers = { "telnyx-timestamp": timestamp, "telnyx-signature-ed25519": signature };
      const reply = await fetch(`${it.address.serverUrl}/telnyx/webhook`, { method: "POST", headers, body });
      expect([200, 400], `${await reply.text()} ${it.logged.at(-1)}`).toContain(reply.status);
    },
  );
  const halfAPair = { call_control_id: "\ud800", direction: "incoming" };
  const found = JSON.stringify({ data: { id: "1", event_type: "call.initiated", payload: halfAPair } });
  await fc.assert(property, { ...runs(400), examples: [[found, null]] });
  expect([...commands].filter((it) => !/^(\/actions\/\w+)?$/.test(it))).toEqual([]);
  expect([...commands]).toEqual(
    expect.arrayContaining(["/actions/answer", "/actions/hangup", "/actions/speak"]),
  );
});
