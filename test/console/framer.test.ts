import { expect, test } from "vitest";
import { encodeMulaw, MULAW_SILENCE, PHONE_RATE } from "../../src/audio/g711.ts";
import { resample } from "../../src/audio/resample.ts";
import { Framer } from "../../src/console/sound/framer.ts";

test.each([16_000, 44_100, 48_000])("sound at %i Hz becomes 20 ms frames with nothing lost", (rate) => {
  const sound = Float32Array.from({ length: rate }, (_, i) => 0.5 * Math.sin((2 * Math.PI * 440 * i) / rate));
  const framer = new Framer(rate);
  const frames: Uint8Array[] = [];
  for (let at = 0; at < sound.length; at += 128) {
    frames.push(...framer.push(sound.subarray(at, at + 128)).map(({ mulaw }) => mulaw));
  }

  expect(frames.map(({ length }) => length)).toEqual(Array(49).fill(160));
  const expected = encodeMulaw(resample(sound, rate, PHONE_RATE)).subarray(0, 49 * 160);
  expect(new Uint8Array(Buffer.concat(frames))).toEqual(expected);
});

test("silence is sent as silence, with the meter at zero", () => {
  const [frame] = new Framer(48_000).push(new Float32Array(4800));
  expect(frame).toEqual({ mulaw: new Uint8Array(160).fill(MULAW_SILENCE), level: 0 });
});
