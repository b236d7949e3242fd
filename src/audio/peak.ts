import { mulawMagnitude } from "./g711.ts";

/** Whether a sample from `start` up to `end` has at least this μ-law magnitude, which is from 1 to 0x7f. */
export function reaches(audio: DataView, start: number, end: number, magnitude: number): boolean {
  // Four samples at a time: adding this carries into the top bit of each that is loud enough.
  const lift = (0x80 - magnitude) * 0x01010101;
  let at = start;
  for (; at + 4 <= end; at += 4)
    if (((~audio.getInt32(at, true) & 0x7f7f7f7f) + lift) & 0x80808080) return true;
  for (; at < end; at++) if (mulawMagnitude(audio.getUint8(at)) >= magnitude) return true;
  return false;
}
