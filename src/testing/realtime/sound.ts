import {
  BYTES_PER_MS,
  decodeAlaw,
  decodeMulaw,
  encodeMulaw,
  mulawToAlaw,
  PHONE_RATE,
} from "../../audio/g711.ts";
import type { AudioFormat, Voice } from "./types.ts";

const PCM_RATE = 24_000;
const PCM_PEAK = 32_767;
const TONE_HZ = 440;
const TONE_LEVEL = 0.25;
const MS_PER_WORD = 300;

export function bytesPerMs({ type }: AudioFormat): number {
  return type === "audio/pcm" ? (2 * PCM_RATE) / 1000 : BYTES_PER_MS;
}

export function speakingMs(text: string): number {
  return text.trim().split(/\s+/).length * MS_PER_WORD;
}

function rateOf({ type }: AudioFormat): number {
  return type === "audio/pcm" ? PCM_RATE : PHONE_RATE;
}

/** Stands in for a voice. */
export function tone(format: AudioFormat, ms: number): Uint8Array {
  const rate = rateOf(format);
  const samples = new Float32Array(Math.round((ms * rate) / 1000)).map(
    (_, index) => TONE_LEVEL * Math.sin((2 * Math.PI * TONE_HZ * index) / rate),
  );
  return encode(format, samples);
}

export function voiced(format: AudioFormat, voice: Voice, text: string): Uint8Array {
  return encode(format, voice(text, rateOf(format)));
}

function encode({ type }: AudioFormat, samples: Float32Array): Uint8Array {
  if (type === "audio/pcmu") return encodeMulaw(samples);
  if (type === "audio/pcma") return mulawToAlaw(encodeMulaw(samples));
  const bytes = Buffer.alloc(2 * samples.length);
  for (const [index, sample] of samples.entries())
    bytes.writeInt16LE(Math.round(sample * PCM_PEAK), 2 * index);
  return bytes;
}

/** The root mean square, from 0 to 1. */
export function loudness({ type }: AudioFormat, bytes: Buffer): number {
  const samples =
    type === "audio/pcm"
      ? new Float32Array(bytes.length / 2).map((_, index) => bytes.readInt16LE(2 * index) / PCM_PEAK)
      : (type === "audio/pcmu" ? decodeMulaw : decodeAlaw)(bytes);
  return Math.sqrt(samples.reduce((sum, sample) => sum + sample * sample, 0) / samples.length);
}
