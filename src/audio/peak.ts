import { mulawMagnitude } from "./g711.ts";

/** The greatest μ-law magnitude from `start` up to `end`. */
export function peakOf(audio: Uint8Array, start: number, end: number): number {
  let peak = 0;
  for (let at = start; at < end; at++) {
    // With no branch, as noise would defeat its prediction.
    const rise = mulawMagnitude(audio[at] ?? 0) - peak;
    peak += rise & ~(rise >> 31);
  }
  return peak;
}
