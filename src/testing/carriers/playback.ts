import { BYTES_PER_MS } from "../../audio/g711.ts";
import { keep, LOG_LIMIT } from "../strict/bounded.ts";
import type { SimulatedMark } from "./types.ts";

export const TEN_MINUTES: number = 10 * 60_000 * BYTES_PER_MS;

/** Audio waiting to go down the line, and the marks placed in it. */
export class Playback {
  readonly marks: SimulatedMark[] = [];
  /** Bytes that have played. */
  played = 0;
  /** Bytes that have yet to. */
  waiting = 0;
  readonly #audio: Uint8Array[] = [];
  readonly #pending: { mark: SimulatedMark; at: number }[] = [];
  readonly #echo: (name: string) => void;

  constructor(echo: (name: string) => void = () => {}) {
    this.#echo = echo;
  }

  /** False when the buffer is full. */
  add(audio: Uint8Array): boolean {
    if (this.waiting + audio.length > TEN_MINUTES) return false;
    if (audio.length > 0) this.#audio.push(audio);
    this.waiting += audio.length;
    return true;
  }

  /** False when the buffer is full. */
  mark(name: string): boolean {
    if (this.#pending.length >= LOG_LIMIT) return false;
    const mark: SimulatedMark = { name, state: "pending" };
    keep(this.marks, mark);
    this.#pending.push({ mark, at: this.played + this.waiting });
    this.#release(this.played, "played");
    return true;
  }

  clear(): void {
    this.#audio.length = 0;
    this.waiting = 0;
    this.#release(Number.POSITIVE_INFINITY, "cleared");
  }

  take(bytes: number): Uint8Array {
    const taken = new Uint8Array(Math.min(bytes, this.waiting));
    for (let filled = 0, head = this.#audio[0]; head && filled < taken.length; head = this.#audio[0]) {
      const part = head.subarray(0, taken.length - filled);
      taken.set(part, filled);
      filled += part.length;
      if (part.length === head.length) this.#audio.shift();
      else this.#audio[0] = head.subarray(part.length);
    }
    this.waiting -= taken.length;
    this.played += taken.length;
    this.#release(this.played, "played");
    return taken;
  }

  #release(upTo: number, state: SimulatedMark["state"]): void {
    for (let next = this.#pending[0]; next && next.at <= upTo; next = this.#pending[0]) {
      this.#pending.shift();
      next.mark.state = state;
      this.#echo(next.mark.name);
    }
  }
}
