import { expect, test } from "vitest";
import {
  alawToMulaw,
  decodeAlaw,
  decodeMulaw,
  encodeMulaw,
  MULAW_SILENCE,
  mulawToAlaw,
} from "../../src/audio/g711.ts";

const EVERY_BYTE = Uint8Array.from({ length: 256 }, (_, byte) => byte);
const pcm = (samples: Float32Array): number[] => Array.from(samples, (sample) => sample * 32768);

test("bytes decode to the standard's values", () => {
  expect(pcm(decodeMulaw(Uint8Array.of(0x00, 0x80, 0xfe, 0xff)))).toEqual([-32124, 32124, 8, 0]);
  expect(pcm(decodeAlaw(Uint8Array.of(0x2a, 0xaa, 0x55, 0xd5)))).toEqual([-32256, 32256, -8, 8]);
});

test("every μ-law byte but negative zero survives decoding and encoding", () => {
  expect(encodeMulaw(decodeMulaw(EVERY_BYTE))).toEqual(EVERY_BYTE.with(0x7f, MULAW_SILENCE));
});

test("overloud samples clip, and NaN is silence", () => {
  expect([...encodeMulaw(Float32Array.of(9, -Infinity, Number.NaN))]).toEqual([0x80, 0x00, MULAW_SILENCE]);
});

test.each([
  ["A-law to μ-law", decodeAlaw(EVERY_BYTE), decodeMulaw(alawToMulaw(EVERY_BYTE))],
  ["μ-law to A-law", decodeMulaw(EVERY_BYTE), decodeAlaw(mulawToAlaw(EVERY_BYTE))],
])("%s stays within a step of the original", (_, before, after) => {
  before.forEach((sample, i) => {
    expect(Math.abs(sample - (after[i] ?? 9))).toBeLessThanOrEqual(Math.abs(sample) / 30 + 8 / 32768);
  });
});
