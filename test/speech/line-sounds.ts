import { BYTES_PER_MS, decodeMulaw, encodeMulaw } from "../../src/audio/g711.ts";
import { tone } from "../audio/tone.ts";

export const join = (...parts: Uint8Array[]): Uint8Array => new Uint8Array(Buffer.concat(parts));

export const silence = (ms: number): Uint8Array => encodeMulaw(new Float32Array(ms * BYTES_PER_MS));

export const hum = (ms: number, hertz: number): Uint8Array =>
  encodeMulaw(tone(hertz, 8000, ms * BYTES_PER_MS, 0.2));

export const scaled = (mulaw: Uint8Array, gain: number): Uint8Array =>
  encodeMulaw(decodeMulaw(mulaw).map((sample) => sample * gain));

export function withHiss(mulaw: Uint8Array, peak: number): Uint8Array {
  let state = 7;
  return encodeMulaw(
    decodeMulaw(mulaw).map((sample) => {
      state = (state * 48271) % 2147483647;
      return sample + peak * (state / 2 ** 30 - 1);
    }),
  );
}

export const hiss = (ms: number, peak: number): Uint8Array => withHiss(silence(ms), peak);
