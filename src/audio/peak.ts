import { mulawMagnitude } from "./g711.ts";

const shared = Buffer.allocUnsafeSlow(4096);

/** The greatest magnitude in base64 of μ-law. It runs for every frame, so a usual one allocates nothing. */
export function peakOf(payload: string): number {
  const audio = payload.length <= shared.length ? shared : Buffer.allocUnsafe(payload.length);
  const length = audio.write(payload, "base64");
  let peak = 0;
  for (let at = 0; at < length; at++) peak = Math.max(peak, mulawMagnitude(audio[at] ?? 0));
  return peak;
}
