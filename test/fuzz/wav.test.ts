import * as fc from "fast-check";
import { expect, test } from "vitest";
import { AudioFileError, decodeWav, encodeWav, wavToMulaw } from "../../src/audio/wav.ts";
import { runs } from "./damage.ts";

const samples = fc
  .int16Array({ minLength: 1, maxLength: 200, size: "max" })
  .map((pcm) => Float32Array.from(pcm, (it) => it / 2 ** 15));
const rate = fc.constantFrom(1_000, 8_000, 16_000, 44_100, 768_000);

test("a WAV file that we write is read back to the sample", async () => {
  const property = fc.property(samples, rate, (samples, rate) => {
    expect(decodeWav(encodeWav(samples, rate))).toEqual({ samples, rate });
  });
  await fc.assert(property, runs(100));
});

test("a damaged one gives sound in range, or an error that says what to do", async () => {
  // The offsets are of the header's fields: sizes, codec, channels, rate and bits.
  const edit = fc.tuple(
    fc.oneof(fc.constantFrom(16, 20, 20, 22, 24, 26, 34, 34, 40, 42), fc.nat(42)),
    fc.oneof(fc.constantFrom(0, 1, 2, 3, 6, 7, 8, 24, 32, 64, 0xfffe, 0xffff), fc.nat(0xffff)),
  );
  const damaged = fc
    .tuple(samples, rate, fc.array(edit, { maxLength: 3 }), fc.nat(400))
    .map(([samples, rate, edits, length]) => {
      const bytes = Buffer.from(encodeWav(samples, rate));
      for (const [at, value] of edits) bytes.writeUInt16LE(value, at);
      return bytes.subarray(0, length);
    });
  const outcomes = { read: 0, refused: 0 };
  const property = fc.property(damaged, (bytes) => {
    let sound = null;
    try {
      sound = decodeWav(bytes);
    } catch (error) {
      expect(error).toBeInstanceOf(AudioFileError);
      outcomes.refused++;
      return;
    }
    expect(sound.samples.every((it) => Math.abs(it) <= 1)).toBe(true);
    const length = (sound.samples.length * 8_000) / sound.rate;
    expect(Math.abs(wavToMulaw(bytes).length - length)).toBeLessThanOrEqual(1);
    outcomes.read++;
  });
  await fc.assert(property, runs(600));
  expect(Math.min(outcomes.read, outcomes.refused)).toBeGreaterThan(100);
});
