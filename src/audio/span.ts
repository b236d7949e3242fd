import { BYTES_PER_MS, MULAW_SILENCE } from "./g711.ts";

/** μ-law for a span of time, which is silent until audio is laid on it. What falls outside it is left out. */
export class Span {
  readonly audio: Uint8Array;
  readonly #from: number;

  constructor(from: number, to: number) {
    this.#from = from;
    this.audio = new Uint8Array((to - from) * BYTES_PER_MS).fill(MULAW_SILENCE);
  }

  lay(at: number, audio: Uint8Array): void {
    const offset = this.#offset(at);
    const part = audio.subarray(Math.max(0, -offset), Math.max(0, this.audio.length - offset));
    if (part.length > 0) this.audio.set(part, Math.max(0, offset));
  }

  silence(from: number, to: number): void {
    this.audio.fill(MULAW_SILENCE, Math.max(0, this.#offset(from)), Math.max(0, this.#offset(to)));
  }

  #offset(at: number): number {
    return Math.round((at - this.#from) * BYTES_PER_MS);
  }
}
