import { expect, test } from "vitest";
import { STREAM_URL, TwilioServer } from "./phone-server.ts";

const twiml = (verbs: string): string => `<Response>${verbs}</Response>`;
const connect = (url = STREAM_URL, inner = ""): string =>
  `<Connect><Stream url="${url}">${inner}</Stream></Connect>`;

test.each([
  ["content type", { type: "application/json", body: twiml(connect()) }],
  ["not closed", { body: "<Response><Connect>" }],
  ["unexpected", { body: "<Response></Connect>" }],
  ["not escaped", { body: twiml("<Say>this & that</Say>") }],
  ["one root", { body: "" }],
  ["cannot hold <Stream>", { body: twiml(`<Stream url="${STREAM_URL}"/>`) }],
  ["query string", { body: twiml(connect(`${STREAM_URL}?token=1`)) }],
  ["under wss://ringfence.example/", { body: twiml(connect("ws://ringfence.example/stream")) }],
  ["not an address", { body: twiml(connect("wss://ringfence.example.invalid/stream")) }],
  [
    "500 characters",
    { body: twiml(connect(STREAM_URL, `<Parameter name="a" value="${"x".repeat(499)}"/>`)) },
  ],
])("bad TwiML fails the call: %s", async (words, reply) => {
  const server = await TwilioServer.start();
  server.reply = () => reply;
  await expect(server.dial()).rejects.toThrow(words);
  expect(server.carrier.violations).toEqual([expect.stringContaining(words)]);
});

test("a spoken refusal is quoted", async () => {
  const server = await TwilioServer.start();
  server.reply = () => ({ body: twiml("<Say>We&apos;re busy</Say><Hangup/>") });
  await expect(server.dial()).rejects.toThrow(`<Hangup> verb, after <Say> "We're busy"`);
});

test("closing the socket ends the call only once the verbs after it have run", async () => {
  const server = await TwilioServer.start();
  server.reply = () => ({ body: twiml(`${connect()}<Pause length="5"/>`) });
  const call = await server.dial();
  server.socket.close();
  await call.streamClosed;
  expect(call.status).toBe("in-progress");
  await server.clock.advance(5_000);
  expect(call.endedBy).toBe("server");
});

test("a redirect after a lost stream fetches new TwiML", async () => {
  const server = await TwilioServer.start();
  server.reply = (path) => ({
    body: twiml(path === "/again" ? "<Hangup/>" : `${connect()}<Redirect>/again</Redirect>`),
  });
  const call = await server.dial();
  call.dropStream();
  await call.ended;
  expect(server.webhooks.map(({ CallStatus }) => CallStatus)).toEqual(["ringing", "in-progress"]);
});

test("new TwiML by REST replaces the stream, but not once the call is over", async () => {
  const server = await TwilioServer.start();
  const resource = server.client().calls((await server.dial()).id);
  await resource.update({ twiml: twiml("<Hangup/>") });
  expect((await resource.fetch()).status).toBe("completed");
  await expect(resource.update({ twiml: twiml("<Hangup/>") })).rejects.toMatchObject({ code: 21220 });
  expect(server.carrier.violations).toEqual([]);
});

test("the SDK reads the account, and is refused a wrong token or call", async () => {
  const server = await TwilioServer.start();
  const sid = server.carrier.settings.TWILIO_ACCOUNT_SID ?? "";
  expect(await server.client().api.accounts(sid).fetch()).toMatchObject({ sid, status: "active" });
  await expect(server.client("wrong").api.accounts(sid).fetch()).rejects.toMatchObject({
    status: 401,
    code: 20003,
  });
  await expect(server.hangUp("CA0")).rejects.toMatchObject({ status: 404 });
  expect(server.carrier.violations).toHaveLength(2);
});
