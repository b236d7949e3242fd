import { expect, test } from "vitest";
import { BYTES_PER_MS, decodeMulaw, encodeMulaw, PHONE_RATE } from "../../src/audio/g711.ts";
import { resample } from "../../src/audio/resample.ts";
import {
  LEAD_MS,
  MAX_QUEUED_ITEMS,
  MAX_QUEUED_MS,
  PlaybackQueue,
} from "../../src/console/sound/playback-queue.ts";

const BLOCK = 128;

/** Takes samples from a queue as a sound card would. */
class Device {
  readonly queue: PlaybackQueue;
  readonly echoed: string[] = [];
  readonly samples: number[] = [];
  readonly #rate: number;
  overflows = 0;

  constructor(rate = 48_000, latencyMs = 0) {
    this.#rate = rate;
    const played = (mark: string): void => void this.echoed.push(mark);
    this.queue = new PlaybackQueue({ rate, latencyMs, played, overflowed: () => this.overflows++ });
  }

  runUntil(ms: number): void {
    const block = new Float32Array(BLOCK);
    while (this.samples.length + BLOCK <= (ms * this.#rate) / 1000) {
      this.queue.render(block);
      this.samples.push(...block);
    }
  }
}

function tone(ms: number): Uint8Array {
  return encodeMulaw(Float32Array.from({ length: ms * BYTES_PER_MS }, (_, i) => 0.5 * Math.sin(i / 5)));
}

test("a mark is echoed at once when nothing is playing", () => {
  const { queue, echoed } = new Device(48_000, 100);
  queue.mark("a");
  expect(echoed).toEqual(["a"]);
});

test("each mark is echoed once, when the audio before it has played", () => {
  const device = new Device();
  for (const name of ["a", "b"]) {
    device.queue.play(tone(500));
    device.queue.mark(name);
  }
  device.runUntil(LEAD_MS + 500);
  expect(device.echoed).toEqual([]);
  device.runUntil(LEAD_MS + 520);
  expect(device.echoed).toEqual(["a"]);
  device.runUntil(LEAD_MS + 1000);
  expect(device.echoed).toEqual(["a"]);
  device.runUntil(2000);
  expect(device.echoed).toEqual(["a", "b"]);
});

test("a mark waits for sound that is still on its way to the ear", () => {
  const device = new Device(48_000, 200);
  device.queue.play(tone(100));
  device.runUntil(LEAD_MS + 150);
  device.queue.mark("late");
  device.runUntil(LEAD_MS + 299);
  expect(device.echoed).toEqual([]);
  device.runUntil(LEAD_MS + 320);
  expect(device.echoed).toEqual(["late"]);
});

test("a clear echoes every mark in order, and the sound dies away without a click", () => {
  const device = new Device(48_000, 200);
  for (const name of ["a", "b", "c"]) {
    device.queue.play(tone(100));
    device.queue.mark(name);
  }
  device.runUntil(LEAD_MS + 150);
  const cutAt = device.samples.length;
  device.queue.clear();
  expect(device.echoed).toEqual(["a", "b", "c"]);

  device.runUntil(1000);
  const after = device.samples.slice(cutAt - 1);
  expect(Math.max(...after.slice(1).map((sample, i) => Math.abs(sample - (after[i] ?? 0))))).toBeLessThan(
    0.02,
  );
  expect(after.slice(15 * 48).every((sample) => sample === 0)).toBe(true);
  expect(device.echoed).toEqual(["a", "b", "c"]);
});

test("audio after a clear plays, and its mark waits for it", () => {
  const device = new Device();
  device.queue.play(tone(5000));
  device.runUntil(200);
  device.queue.clear();
  device.queue.play(tone(100));
  device.queue.mark("next");
  device.runUntil(200 + LEAD_MS + 100);
  expect(device.echoed).toEqual([]);
  device.runUntil(200 + LEAD_MS + 120);
  expect(device.echoed).toEqual(["next"]);
});

test.each([44_100, 48_000])("chunks that come as they are needed play as one sound at %i Hz", (rate) => {
  const device = new Device(rate);
  const whole = tone(400);
  for (let ms = 0; ms < 400; ms += 20) {
    device.runUntil(ms);
    device.queue.play(whole.subarray(ms * BYTES_PER_MS, (ms + 20) * BYTES_PER_MS));
    device.queue.mark(String(ms));
  }
  device.runUntil(600);

  const expected = Array.from(resample(decodeMulaw(whole), PHONE_RATE, rate));
  const start = device.samples.findIndex((sample) => sample !== 0);
  expect(device.samples.slice(start, start + expected.length)).toEqual(expected);
});

test("too much audio is reported, and a clear makes room", () => {
  const device = new Device();
  device.queue.play(new Uint8Array(MAX_QUEUED_MS * BYTES_PER_MS));
  expect(device.overflows).toBe(0);
  device.queue.play(tone(20));
  expect(device.overflows).toBe(1);
  device.queue.clear();
  device.queue.play(tone(20));
  expect(device.overflows).toBe(1);
});

test("too many marks are reported", () => {
  const device = new Device();
  device.queue.play(tone(20));
  for (let i = 0; i < MAX_QUEUED_ITEMS; i++) device.queue.mark(String(i));
  expect(device.overflows).toBe(1);
});
