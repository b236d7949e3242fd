import { mulawMagnitude } from "./g711.ts";

/** The greatest μ-law magnitude, from 0 to 0x7f, in audio as `atob` gives it: a character for each sample. */
export function peakOf(samples: string): number {
  let peak = 0;
  for (let at = 0; at < samples.length; at++) peak = Math.max(peak, mulawMagnitude(samples.charCodeAt(at)));
  return peak;
}
