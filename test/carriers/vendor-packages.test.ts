import { generateKeyPairSync, sign } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import * as fc from "fast-check";
import Telnyx from "telnyx";
import twilio from "twilio";
import { expect, onTestFinished, test } from "vitest";
import { TelnyxRest } from "../../src/carriers/telnyx/rest.ts";
import { signedByTelnyx, telnyxKey } from "../../src/carriers/telnyx/signature.ts";
import { TwilioRest } from "../../src/carriers/twilio/rest.ts";
import { signedByTwilio } from "../../src/carriers/twilio/signature.ts";
import { connectStream, dial, twiml } from "../../src/carriers/twilio/twiml.ts";
import { systemClock } from "../../src/host/clock.ts";
import { FakeClock } from "../../src/testing/fake-clock.ts";
import { eventually } from "../support/rig.ts";

async function recorder(statuses = []) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    const type = headers["content-type"]?.split(";")[0];
    const body = await text(request);
    requests.push({
      method,
      url,
      authorization: headers.authorization,
      ...(body && { type, body: type.endsWith("json") ? JSON.parse(body) : body }),
    });
    response.writeHead(statuses.shift() ?? 200, { "content-type": "application/json" }).end('{"data":{}}');
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { requests, origin: `http://127.0.0.1:${server.address().port}` };
}

test("we accept what the twilio package signs, and nothing else", async () => {
  const urls = fc.constantFrom(
    "https://a.example/twilio/voice",
    "https://a.example:8443/x/twilio/voice?a=b%20c",
    "wss://a.example/twilio/stream",
  );
  const values = fc.oneof(
    fc.string({ unit: "grapheme" }),
    fc.array(fc.string(), { minLength: 2, maxLength: 3 }),
  );
  const property = fc.property(
    urls,
    fc.dictionary(fc.stringMatching(/^[A-Za-z]{1,8}$/), values),
    (url, params) => {
      const form = new URLSearchParams(
        Object.entries(params).flatMap(([name, value]) => [value].flat().map((it) => [name, it])),
      );
      const signature = twilio.getExpectedTwilioSignature("token", url, params);
      expect(signedByTwilio("token", signature, url, form)).toBe(true);
      expect(signedByTwilio("other", signature, url, form)).toBe(false);
      form.append("Extra-", "1");
      expect(signedByTwilio("token", signature, url, form)).toBe(false);
    },
  );
  await fc.assert(property, { seed: 3, numRuns: 200 });
});

test.each([
  ["https://a.example:443/v", "https://a.example/v"],
  ["https://a.example/v", "https://a.example:8443/v"],
  ["https://b.example/v", "https://a.example/v"],
])("a signature for %s at %s is judged as the twilio package judges it", (signedFor, ours) => {
  const signature = twilio.getExpectedTwilioSignature("token", signedFor, {});
  expect(signedByTwilio("token", signature, ours, new URLSearchParams())).toBe(
    twilio.validateRequest("token", signature, ours, {}),
  );
});

test("our TwiML is what the twilio package builds", () => {
  const theirs = new twilio.twiml.VoiceResponse();
  theirs
    .connect()
    .stream({ url: "wss://a.example/twilio/stream" })
    .parameter({ name: "token", value: "1.a-b" });
  theirs.hangup();
  expect(twiml(connectStream("wss://a.example/twilio/stream", { token: "1.a-b" }))).toBe(theirs.toString());
});

test.each([
  ["number", "+15555550188"],
  ["sip", "sip:desk@pbx.example"],
])("our <Dial> to a %s is what the twilio package builds", (noun, to) => {
  const [endedUrl, answeredUrl, callerId] = ["https://a.example/e", "https://a.example/a", "+15555550100"];
  const theirs = new twilio.twiml.VoiceResponse();
  const verb = theirs.dial({ action: endedUrl, timeout: 20, callerId });
  verb[noun]({ statusCallbackEvent: ["answered"], statusCallback: answeredUrl }, to);
  expect(twiml(dial({ to, callerId, seconds: 20, answeredUrl, endedUrl }))).toBe(theirs.toString());
});

test("a destination stays text in a <Dial>", () => {
  const verb = dial({ to: "sip:a</Sip><Number>1", seconds: 5, answeredUrl: "a", endedUrl: "e" });
  expect(verb.match(/<[^ >]+/g)).toEqual(["<Dial", "<Sip", "</Sip", "</Dial"]);
});

test("we ask how a transfer went as the vendors' packages would", async () => {
  const { requests, origin } = await recorder();
  const [accountSid, callSid] = [`AC${"1".repeat(32)}`, `CA${"2".repeat(32)}`];
  const ourTwilio = new TwilioRest({ accountSid, authToken: "token", apiUrl: origin }, systemClock);
  const ourTelnyx = new TelnyxRest({ apiKey: "KEY", publicKey: "", apiUrl: `${origin}/v2` }, systemClock);
  const theirTwilio = twilio(accountSid, "token");
  theirTwilio.api.baseUrl = origin;
  const theirTelnyx = new Telnyx({ apiKey: "KEY", baseURL: `${origin}/v2` });
  const questions = [
    () => ourTwilio.childStatuses(callSid),
    () => ourTelnyx.status("v3:a"),
    () => ourTelnyx.answeredLegs("s"),
    () => theirTwilio.calls.page({ parentCallSid: callSid }),
    () => theirTelnyx.calls.retrieveStatus("v3:a"),
    () => theirTelnyx.callEvents.list({ filter: { application_session_id: "s", name: "call.answered" } }),
  ];
  // Only the requests matter: the recorder's reply fits none of them.
  for (const ask of questions) await ask().catch(() => {});
  expect(requests).toHaveLength(6);
  expect(requests.slice(0, 3)).toEqual(requests.slice(3));
});

test("our requests are those of the twilio package", async () => {
  const { requests, origin } = await recorder();
  const [accountSid, callSid] = [`AC${"1".repeat(32)}`, `CA${"2".repeat(32)}`];
  const ours = new TwilioRest({ accountSid, authToken: "token", apiUrl: origin }, systemClock);
  await ours.hangUp(callSid);
  await ours.accountStatus();
  const theirs = twilio(accountSid, "token");
  theirs.api.baseUrl = origin;
  await theirs.calls(callSid).update({ status: "completed" });
  await theirs.api.v2010.accounts(accountSid).fetch();
  expect(requests).toHaveLength(4);
  expect(requests.slice(0, 2)).toEqual(requests.slice(2));
});

test("our requests are those of the telnyx package", async () => {
  const { requests, origin } = await recorder();
  const id = "v3:a-b_c/d";
  const ours = new TelnyxRest({ apiKey: "KEY", publicKey: "", apiUrl: `${origin}/v2` }, systemClock);
  await ours.answer(id, "wss://a.example/telnyx/stream");
  await ours.speak(id, "Perdón.", "es");
  await ours.hangUp(id);
  await ours.balance();
  const theirs = new Telnyx({ apiKey: "KEY", baseURL: `${origin}/v2` });
  await theirs.calls.actions.answer(id, requests[0].body);
  await theirs.calls.actions.speak(id, requests[1].body);
  await theirs.calls.actions.hangup(id, requests[2].body);
  await theirs.balance.retrieve();
  expect(requests).toHaveLength(8);
  expect(requests.slice(0, 4)).toEqual(requests.slice(4));
});

test("a Telnyx command that meets a passing fault is sent again under the same id", async () => {
  const { requests, origin } = await recorder([503]);
  const clock = new FakeClock();
  const done = new TelnyxRest({ apiKey: "KEY", publicKey: "", apiUrl: origin }, clock).hangUp("call");
  await eventually(async () => {
    await clock.advance(10);
    return requests.length === 2;
  });
  await done;
  expect(requests[1]).toEqual(requests[0]);
});

test.each([
  ["a good signature", 0, "", true],
  ["an altered body", 0, " ", false],
  ["an old timestamp", -400, "", false],
  ["a timestamp from the future", 400, "", false],
])("we and the telnyx package agree on %s", async (_, skew, tail, good) => {
  const keys = generateKeyPairSync("ed25519");
  const publicKey = Buffer.from(keys.publicKey.export({ format: "jwk" }).x, "base64url").toString("base64");
  const timestamp = String(Math.floor(Date.now() / 1000) + skew);
  const body = '{"data":{"name":"é"}}';
  const signature = sign(null, Buffer.from(`${timestamp}|${body}`), keys.privateKey).toString("base64");
  const headers = { "telnyx-timestamp": timestamp, "telnyx-signature-ed25519": signature };

  const client = new Telnyx({ apiKey: "KEY", publicKey, baseURL: "http://127.0.0.1:1" });
  const theirs = await (async () => client.webhooks.unwrap(body + tail, { headers }))().then(
    () => true,
    () => false,
  );
  expect([
    signedByTelnyx(telnyxKey(publicKey), new Headers(headers), Buffer.from(body + tail), Date.now()),
    theirs,
  ]).toEqual([good, good]);
});
