import { BYTES_PER_MS, encodeMulaw, PHONE_RATE } from "../../../src/audio/g711.ts";

export const FRAME_MS = 20;
export const CYCLE_MS = 4_000;
export const CALLER_MS = 1_200;
export const MODEL_MS = 2_000;

/** Even noise up to this level is about -55 dBFS. */
const NOISE = 0.003;
const VOICE = 0.25;
const SYLLABLE_HZ = 5;

export interface Piece {
  bytes: Buffer;
  base64: string;
}

let seed = 1;
function noise(): number {
  seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
  return NOISE * (seed / 2 ** 31 - 1);
}

/** Each syllable dies away into the noise, so a bridge that batches quiet frames within speech is caught. */
function voice(pitch: number, at: number): number {
  const seconds = at / PHONE_RATE;
  const swell = Math.max(0, Math.sin(2 * Math.PI * SYLLABLE_HZ * seconds + 1));
  return VOICE * swell * Math.sin(2 * Math.PI * pitch * seconds) + noise();
}

export function piecesOf(audio: Uint8Array, size: number): Piece[] {
  return Array.from({ length: Math.ceil(audio.length / size) }, (_, index) => {
    const bytes = Buffer.from(audio.subarray(index * size, (index + 1) * size));
    return { bytes, base64: bytes.toString("base64") };
  });
}

function pieces(ms: number, pieceMs: number, sample: (at: number) => number): Piece[] {
  const samples = Float32Array.from({ length: ms * BYTES_PER_MS }, (_, at) => sample(at));
  return piecesOf(encodeMulaw(samples), pieceMs * BYTES_PER_MS);
}

export const LINE_NOISE: readonly Piece[] = pieces(CYCLE_MS, FRAME_MS, noise);
export const CALLER_SPEECH: readonly Piece[] = pieces(CALLER_MS, FRAME_MS, (at) => voice(190, at));
/** About -35 dBFS. */
export const LOUD_NOISE: readonly Piece[] = pieces(CYCLE_MS, FRAME_MS, () => 10 * noise());

export function modelSpeech(deltaMs: number): readonly Piece[] {
  return pieces(MODEL_MS, deltaMs, (at) => voice(140, at));
}
