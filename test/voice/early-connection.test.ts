import { RealtimeEmulator } from "ringfence/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import { WebSocket } from "ws";
import { briefingOf } from "../../src/membrane/briefing.ts";
import { readSettings } from "../../src/server/settings.ts";
import { FakeClock } from "../../src/testing/fake-clock.ts";
import { realtimeModel } from "../../src/voice/openai/realtime-model.ts";
import { MAX_SPARES, SPARE_MS } from "../../src/voice/openai/spare-sockets.ts";
import { shop } from "../faults/shop.ts";
import { capturedLog } from "../support/live-run.ts";
import { pureRun } from "../support/pure-run.ts";
import { CARRIERS, eventually, rig } from "../support/rig.ts";

async function model() {
  const clock = new FakeClock();
  const openai = await RealtimeEmulator.start({ clock });
  const sockets = [];
  const connect = (url, options) => sockets[sockets.push(new WebSocket(url, options)) - 1];
  const voice = realtimeModel(readSettings(openai.settings).openai, clock, capturedLog().log, connect);
  onTestFinished(async () => {
    voice.close();
    await openai.close();
    expect(openai.violations).toEqual([]);
  });
  const listener = { failed: vi.fn(), expiring: vi.fn() };
  const open = () => voice.open(briefingOf(pureRun(shop()).view), listener);
  return { clock, openai, sockets, voice, listener, open };
}

test.each(CARRIERS)(
  "on %s, the model is connected before the stream has a run, and only once",
  async (carrier) => {
    const it = await rig(shop(), carrier);
    const { runtime } = it.server;
    const start = runtime.start.bind(runtime);
    runtime.start = (...args) => it.openai.session().then(() => start(...args));
    const call = await it.answered();
    expect(call.said()).not.toEqual([]);
    expect(it.openai.sessions).toHaveLength(1);
    it.expectNoViolations();
  },
);

test("a call misses nothing that was sent to its connection while that waited", async () => {
  const { clock, sockets, voice, listener, open } = await model();
  voice.expectCall("call");
  await eventually(() => sockets[0].isPaused);
  await open();
  // Only session.created says when the session ends.
  await clock.advance(56 * 60_000);
  expect([sockets.length, listener.expiring.mock.calls.length]).toEqual([1, 1]);
});

test("a connection that no call takes is closed, and a later call opens its own", async () => {
  const { clock, openai, voice, open } = await model();
  voice.expectCall("call");
  const spare = await openai.session();
  await clock.advance(SPARE_MS);
  await spare.closed;
  await open();
  expect(openai.sessions.map(({ received }) => received.length)).toEqual([0, 1]);
});

test("connections that the service dropped while they waited cost a call none of its tries", async () => {
  const { openai, sockets, voice, open } = await model();
  for (const id of ["a", "b", "c"]) voice.expectCall(id);
  await eventually(() => sockets.every(({ isPaused }) => isPaused));
  for (const session of openai.sessions) session.drop();
  await open();
  expect(openai.sessions.at(-1).received).toMatchObject([{ type: "session.update" }]);
});

test("an error that was sent to a waiting connection is not taken for a refusal of the call's settings", async () => {
  const { openai, sockets, voice, open } = await model();
  voice.expectCall("call");
  await eventually(() => sockets[0].isPaused);
  openai.sessions[0].send({ type: "error", error: { type: "server_error", message: "It broke." } });
  await open();
  expect(openai.sessions.slice(1)).toMatchObject([{ received: [{ type: "session.update" }] }]);
});

test("a refusal of a waiting connection is not held against a later call, which reports its own", async () => {
  const { openai, sockets, voice, open } = await model();
  openai.faults.refuseConnections = 429;
  voice.expectCall("call");
  await eventually(() => sockets[0].readyState === WebSocket.CLOSED);
  openai.faults.refuseConnections = undefined;
  await open();
  openai.faults.refuseConnections = 401;
  voice.expectCall("another");
  await expect(open()).rejects.toThrow("Check OPENAI_API_KEY");
});

test("a key that fits in no header fails the call's model, and not its webhook", async () => {
  const { openai, clock, listener } = await model();
  const settings = { ...readSettings(openai.settings).openai, apiKey: "sk-\u2026" };
  const voice = realtimeModel(settings, clock, capturedLog().log);
  voice.expectCall("call");
  await expect(voice.open(briefingOf(pureRun(shop()).view), listener)).rejects.toThrow("authorization");
});

test("a burst of webhooks opens a bounded number, and closing drops them all", async () => {
  const { sockets, voice } = await model();
  for (let count = 0; count < MAX_SPARES + 5; count++) voice.expectCall(`call ${count}`);
  expect(sockets).toHaveLength(MAX_SPARES);
  voice.close();
  await eventually(() => sockets.every(({ readyState }) => readyState === WebSocket.CLOSED));
});
