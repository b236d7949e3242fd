import { expect, test } from "vitest";
import { STREAM_PARAMS, TelnyxServer } from "./phone-server.ts";

async function answeringWith(params: object): Promise<TelnyxServer> {
  const server = await TelnyxServer.start();
  server.answer = (id) => server.client().calls.actions.answer(id, { ...STREAM_PARAMS, ...params });
  return server;
}

test("a call is reported by webhooks that carry its client state", async () => {
  const server = await answeringWith({ client_state: btoa("run-1") });
  const call = await server.dial();
  await call.press("7");
  await call.hangUp();
  const all = [
    "call.answered",
    "call.dtmf.received",
    "call.hangup",
    "call.initiated",
    "streaming.started",
    "streaming.stopped",
  ];
  await call.until(() => server.events.length === all.length, "every webhook");
  expect(server.events.toSorted()).toEqual(all);
  expect(server.webhooks).toContainEqual(
    expect.objectContaining({ digit: "7", client_state: btoa("run-1") }),
  );
});

test.each([
  ["stream_auth_token", { stream_auth_token: "secret" }],
  ["base64", { client_state: "run 1" }],
  ["stream_bidirectional_mode", { stream_bidirectional_mode: "raw" }],
  ["not an address", { stream_url: "ws://ringfence.example/stream" }],
])("a bad answer command fails the call: %s", async (words, params) => {
  const server = await answeringWith(params);
  await expect(server.dial()).rejects.toThrow(words);
  expect(server.carrier.requests).toMatchObject([{ status: 422 }]);
});

test.each([
  ["needs rtp", { stream_bidirectional_mode: undefined }, 20],
  ["opposite", { stream_bidirectional_target_legs: undefined }, 20],
  ["not 19 ms", {}, 19],
  ["not 30001 ms", {}, 30_001],
])("audio goes unheard, with an error frame: %s", async (words, params, ms) => {
  const server = await answeringWith(params);
  const call = await server.dial();
  server.play(new Uint8Array(ms * 8));
  await server.advance(40);
  expect(call.playedMs).toBe(0);
  expect(server.got("error")).toMatchObject([{ payload: { code: 100003 } }]);
  expect(server.carrier.violations).toEqual([expect.stringContaining(words)]);
});

test("a closed socket leaves the call up, and a new stream can start", async () => {
  const server = await TelnyxServer.start();
  const call = await server.dial();
  const { actions } = server.client().calls;
  await expect(actions.startStreaming(call.id, STREAM_PARAMS)).rejects.toThrow("already has a stream");
  server.socket.close();
  await call.streamClosed;
  expect(call.status).toBe("in-progress");
  await actions.startStreaming(call.id, STREAM_PARAMS);
  await call.until(
    () => server.events.filter((type) => type === "streaming.started").length === 2,
    "a new stream",
  );
});

test("a command id is remembered for a minute", async () => {
  const server = await TelnyxServer.start();
  const { callId } = await server.carrier.offer(server.address);
  const answer = (): Promise<unknown> =>
    server.client().calls.actions.answer(callId, { command_id: "answer" });
  await answer();
  await server.clock.advance(60_000);
  await expect(answer()).rejects.toThrow("already answered");
});

test("a hang-up can come first, and answering then gives 90018 but no violation", async () => {
  const server = await TelnyxServer.start();
  const call = await server.carrier.dial({ ...server.address, hangUpFirst: true });
  expect(server.events).toEqual(["call.hangup", "call.initiated"]);
  await expect(server.answer(call.id)).rejects.toThrow("90018");
  expect(server.carrier.violations).toEqual([]);
});

test("the SDK refuses a stale webhook", async () => {
  const { carrier, address } = await TelnyxServer.start();
  expect(await carrier.postWebhook(address, "stale")).toBe(403);
});

test("the SDK reads the balance, and is refused a wrong key", async () => {
  const server = await TelnyxServer.start();
  expect((await server.client().balance.retrieve()).data).toMatchObject({
    record_type: "balance",
    currency: "USD",
  });
  await expect(server.client("wrong").balance.retrieve()).rejects.toMatchObject({ status: 401 });
});
