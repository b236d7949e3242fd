import { describe, expect, test } from "vitest";
import { Resampler, resample } from "../../src/audio/resample.ts";
import { largestGap, tone } from "./tone.ts";

describe.each([
  [44100, 8000],
  [48000, 8000],
  [24000, 8000],
  [44101, 8000],
  [8000, 8000],
  [8000, 16000],
  [8000, 44100],
  [8000, 48000],
])("from %i to %i Hz", (from, to) => {
  test.each([440, 3000])("a tone of %i Hz keeps its pitch, level, timing and length", (hertz) => {
    const output = resample(tone(hertz, from, from), from, to);
    expect(output).toHaveLength(to);
    expect(largestGap(output, tone(hertz, to, to), to / 100)).toBeLessThan(0.002);
  });

  test("the size of the chunks makes no difference, nor does an earlier stream", () => {
    const input = tone(700, from, 3000);
    const resampler = new Resampler(from, to);
    for (const size of [1, 128, 997]) {
      const output: number[] = [];
      for (let at = 0; at < input.length; at += size)
        output.push(...resampler.push(input.subarray(at, at + size)));
      expect(Float32Array.from([...output, ...resampler.flush()])).toEqual(resample(input, from, to));
    }
  });
});

test.each([4100, 5000, 15000])("a tone of %i Hz does not fold into the phone band", (hertz) => {
  const output = resample(tone(hertz, 44100, 44100), 44100, 8000);
  expect(largestGap(output, new Float32Array(8000), 80)).toBeLessThan(0.0005);
});

test("no input gives no output", () => {
  expect(resample(new Float32Array(0), 44100, 8000)).toHaveLength(0);
});

test.each([0, -8000, Number.NaN])("a rate of %d is refused", (rate) => {
  expect(() => new Resampler(rate, 8000)).toThrow(/sample rate/);
});
