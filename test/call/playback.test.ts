import { expect, test, vi } from "vitest";
import { Playback } from "../../src/call/playback.ts";
import { FrameOrder } from "../../src/carriers/frame-order.ts";
import { FakeClock } from "../../src/testing/fake-clock.ts";

const ms = (length) => new Uint8Array(length * 8).fill(1);

function playing() {
  const clock = new FakeClock();
  const line = { play: vi.fn(), mark: vi.fn(), clear: vi.fn() };
  const onIdle = vi.fn();
  const marks = () => line.mark.mock.calls.flat();
  return { clock, line, onIdle, marks, playback: new Playback(line, clock, onIdle) };
}

test("audio in odd pieces goes out as whole frames, padded only at the item's end", () => {
  const { playback, line } = playing();
  for (const length of [7, 30, 2]) playback.write("a", ms(length));
  playback.finish("a");
  const sent = line.play.mock.calls.flat();
  expect(sent.map(({ length }) => length)).toEqual([160, 160]);
  expect([...Buffer.concat(sent)]).toEqual([...ms(39), ...Array(8).fill(0xff)]);
});

test("base64 in whole frames goes out as it came, and any other is cut like bytes", () => {
  const { playback, line } = playing();
  const base64 = (length) => Buffer.from(ms(length)).toString("base64");
  for (const length of [40, 30, 10, 20]) playback.write("a", base64(length));
  const frame = Buffer.from(ms(20));
  expect(line.play.mock.calls.flat()).toEqual([base64(40), frame, frame, base64(20)]);
});

test("short pieces are played at once and share a mark, and an item's end has its own", () => {
  const { playback, line, marks } = playing();
  const onPlayed = vi.fn();
  for (let piece = 1; piece <= 60; piece++) {
    playback.write("a", ms(20));
    expect([line.play.mock.calls.length, marks().length]).toEqual([piece, Math.floor(piece / 25)]);
  }
  playback.finish("a", onPlayed);
  playback.markEchoed(marks()[1]);
  expect(onPlayed).not.toHaveBeenCalled();
  playback.markEchoed(marks()[2]);
  expect(onPlayed.mock.calls).toMatchObject([[{ proven: true }]]);
});

test("a reply that stalls gets its mark soon after its audio runs out", async () => {
  const { playback, clock, marks, onIdle } = playing();
  playback.write("a", ms(60));
  await clock.advance(260);
  playback.markEchoed(marks()[0]);
  expect([playback.playing, onIdle.mock.calls.length]).toEqual([false, 1]);
});

test("time alone never counts for more than the chunk after the last mark", async () => {
  const { playback, clock, marks } = playing();
  playback.write("a", ms(3_000));
  await clock.advance(500);
  playback.markEchoed(marks()[0]);
  await clock.advance(2_000);
  expect(playback.interrupt()).toEqual([{ itemId: "a", playedMs: 1_000 }]);
});

test("padding does not count, so a truncation never passes the item's end", async () => {
  const { playback, clock } = playing();
  playback.write("a", ms(5));
  playback.finish("a");
  await clock.advance(20);
  expect(playback.interrupt()).toEqual([{ itemId: "a", playedMs: 5 }]);
});

test("marks echoed after a clear do not count for the next item", () => {
  const { playback, marks, onIdle } = playing();
  playback.write("a", ms(1_000));
  playback.interrupt();
  const cleared = marks();
  playback.write("b", ms(200));
  for (const mark of cleared) playback.markEchoed(mark);
  expect([playback.playing, onIdle.mock.calls.length]).toEqual([true, 0]);
});

test("an item that played to its end is not cut", () => {
  const { playback, marks, line, clock } = playing();
  playback.write("a", ms(200));
  playback.finish("a");
  playback.markEchoed(marks()[0]);
  expect([playback.interrupt(), line.clear.mock.calls.length, clock.pending]).toEqual([[], 0, 0]);
});

test("no more than five minutes are ever queued", () => {
  const { playback, line } = playing();
  for (let minute = 0; minute < 10; minute++) playback.write("a", ms(60_000));
  expect(Buffer.concat(line.play.mock.calls.flat()).length).toBe(5 * 60_000 * 8);
});

test("a lost inbound frame holds the ones after it back only briefly", async () => {
  const clock = new FakeClock();
  const delivered = [];
  const order = new FrameOrder(clock, (payload) => delivered.push(payload));
  const push = (chunk) => order.admits(chunk, `${chunk}`) && delivered.push(`${chunk}`);
  for (const chunk of [1, 3, 4]) push(chunk);
  expect(delivered).toEqual(["1"]);
  await clock.advance(100);
  push(2);
  expect([delivered, clock.pending]).toEqual([["1", "3", "4"], 0]);
});
