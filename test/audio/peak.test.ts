import * as fc from "fast-check";
import { expect, test } from "vitest";
import { mulawMagnitude } from "../../src/audio/g711.ts";
import { peakOf } from "../../src/audio/peak.ts";

test("the peak is the greatest magnitude, of either sign, wherever it lies", () => {
  const peak = (bytes) => peakOf(atob(Buffer.from(bytes).toString("base64")));
  expect([[], [0xff, 0x7f], [0xfe, 0x70, 0xf5], [0x00], [0xff, 0x80]].map(peak)).toEqual([
    0, 0, 15, 127, 127,
  ]);
  const property = fc.property(fc.uint8Array({ maxLength: 12 }), (audio) => {
    expect(peak(audio)).toBe(Math.max(0, ...audio.map(mulawMagnitude)));
  });
  fc.assert(property, { seed: 9, numRuns: 500 });
});
