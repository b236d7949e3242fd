import { once } from "node:events";
import { describe, expect, test, vi } from "vitest";
import { Lobby, MAX_UNSTARTED } from "../../src/carriers/lobby.ts";
import { MAX_FRAME_BYTES } from "../../src/carriers/media-stream.ts";
import { MAX_BODY_BYTES } from "../../src/server/app.ts";
import { bench } from "../carriers/bench.ts";
import { openStream } from "../catalog/page.ts";
import { CARRIERS, eventually } from "../support/rig.ts";

const KIB = 1024;
const MARK = '{"event":"mark","mark":{"name":"m"}}';
const START = '{"event":"start"}';
const ignored = (bytes) => '{"event":"other"}'.padEnd(bytes);
const audio = (ms) => JSON.stringify({ event: "media", media: { payload: "////".repeat((ms * 8) / 3) } });

/** A started stream on a clock that stands still. `send` gives the reason for which it was closed, if it was. */
async function stream(it) {
  const index = it.switchboard.connections.length;
  const socket = await openStream({ url: it.address.serverUrl }, it.browser.ticket().streamPath);
  const closed = once(socket, "close").then(([code, reason]) => `${code} ${reason}`.trim());
  socket.send(START);
  const heard = await it.connection(index);
  return {
    heard,
    async send(frame, count = 1) {
      for (let sent = 0; sent < count; sent++) socket.send(frame);
      // A pong comes only after all that was sent before the ping has been read.
      socket.ping();
      return Promise.race([closed, once(socket, "pong").then(() => undefined)]);
    },
  };
}

describe("a stream may send a burst, and then a rate, and is closed alone past them", () => {
  test.each([
    // The start frame has taken one frame, and a few bytes.
    ["Frames", MARK, 14_999, 500],
    ["Data", ignored(32 * KIB), 255, 8],
    ["Audio", audio(375), 810, 27],
    ["Keys", '{"event":"dtmf","dtmf":{"digit":"1"}}', 200, 20],
    ["Typed turns", '{"event":"text","text":"hello"}', 60, 1],
  ])("%s", async (what, frame, burst, perSecond) => {
    const it = await bench("twilio");
    const [flooding, other] = [await stream(it), await stream(it)];
    expect(await flooding.send(frame, burst)).toBeUndefined();
    await it.clock.advance(1_000);
    expect(await flooding.send(frame, perSecond)).toBeUndefined();
    expect(await flooding.send(frame)).toBe(`1008 ${what} came too fast.`);
    await eventually(() => flooding.heard.ends.length > 0);
    expect([await other.send(frame), other.heard.ends]).toEqual([undefined, []]);
  });

  test("and a quiet hour saves up no more than the burst", async () => {
    const it = await bench("twilio");
    const quiet = await stream(it);
    await it.clock.advance(3_600_000);
    expect(await quiet.send('{"event":"dtmf","dtmf":{"digit":"1"}}', 201)).toMatch(/too fast/);
    expect(quiet.heard.keys).toHaveLength(200);
  });
});

test("a frame may have 64 KiB", async () => {
  const { send } = await stream(await bench("twilio"));
  expect([MAX_FRAME_BYTES, await send(ignored(64 * KIB))]).toEqual([64 * KIB, undefined]);
  expect(await send(ignored(64 * KIB + 1))).toBe("1009");
});

test("a typed turn may have 1,000 characters, and the twentieth malformed frame closes the stream", async () => {
  const { send } = await stream(await bench("twilio"));
  const typed = (length) => JSON.stringify({ event: "text", text: "a".repeat(length) });
  expect([await send(typed(1_001), 19), await send(typed(1_000))]).toEqual([undefined, undefined]);
  expect(await send(typed(1_001))).toBe("1008 Too many malformed frames.");
});

test("of the sockets that have not started, the oldest makes way", () => {
  const lobby = new Lobby();
  const sockets = Array.from({ length: MAX_UNSTARTED + 2 }, () => vi.fn());
  const evicted = () => [...sockets.keys()].filter((at) => sockets[at].mock.calls.length > 0);
  const [started] = sockets.slice(0, MAX_UNSTARTED).map((evict) => lobby.enter(evict));
  started();
  lobby.enter(sockets.at(-2));
  expect(evicted()).toEqual([]);
  lobby.enter(sockets.at(-1));
  expect(evicted()).toEqual([1]);
});

test.each(CARRIERS)("a body for %s may have 64 KiB, whether or not it gives its length", async (carrier) => {
  const it = await bench(carrier);
  const url = it.address.serverUrl + (carrier === "twilio" ? "/twilio/voice" : "/telnyx/webhook");
  const status = async (body) => (await fetch(url, { method: "POST", body, duplex: "half" })).status;
  for (const asBody of [(text) => text, (text) => new Blob([text]).stream()]) {
    expect(await status(asBody("x".repeat(MAX_BODY_BYTES)))).toBe(403);
    expect(await status(asBody("x".repeat(MAX_BODY_BYTES + 1)))).toBe(413);
  }
});
