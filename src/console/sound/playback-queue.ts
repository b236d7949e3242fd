import { BYTES_PER_MS, decodeMulaw, PHONE_RATE } from "../../audio/g711.ts";
import { Resampler } from "../../audio/resample.ts";

/** A minute more than the server ever sends ahead. */
export const MAX_QUEUED_MS = 6 * 60_000;
export const MAX_QUEUED_ITEMS = 40_000;
/** The wait before sound starts, so that a second chunk that is a little late leaves no gap. */
export const LEAD_MS = 60;
/** The resampler keeps back the last 3 ms that it was given. */
const HELD_MS = 4;
const FADE_MS = 1;
/** Little enough to resample within one block of the audio thread. */
const SLICE_BYTES = 10 * BYTES_PER_MS;

export interface PlaybackOptions {
  rate: number;
  /** From `render` to the ear. */
  latencyMs: number;
  played(mark: string): void;
  /** Something was left out, so later marks would no longer prove that all before them was heard. */
  overflowed(): void;
}

/** The agent's audio and its marks, in order. Its only clock is the samples that the device has taken. */
export class PlaybackQueue {
  readonly #options: PlaybackOptions;
  readonly #resampler: Resampler;
  #waiting: (Uint8Array | string)[] = [];
  #waitingBytes = 0;
  #ready: Float32Array = new Float32Array(0);
  /** Marks whose audio is rendered, and on its way to the ear. */
  #passing: { name: string; heardAt: number }[] = [];
  #flowing = false;
  #now = 0;
  #startAt = 0;
  #heardAt = 0;
  #lastSample = 0;

  constructor(options: PlaybackOptions) {
    this.#options = options;
    this.#resampler = new Resampler(PHONE_RATE, options.rate);
  }

  play(mulaw: Uint8Array): void {
    if (mulaw.length === 0 || !this.#admits(mulaw.length)) return;
    if (this.#drained) this.#startAt = this.#now + this.#samples(LEAD_MS);
    this.#waiting.push(mulaw);
    this.#waitingBytes += mulaw.length;
  }

  mark(name: string): void {
    if (!this.#admits(0)) return;
    if (this.#drained) this.#passing.push({ name, heardAt: this.#heardAt });
    else this.#waiting.push(name);
    this.#echoHeard();
  }

  /** Stops the sound, and echoes every mark, as a phone carrier does. */
  clear(): void {
    const unplayed = this.#waiting.filter((item) => typeof item === "string");
    const marks = [...this.#passing.map(({ name }) => name), ...unplayed];
    this.#waiting = [];
    this.#passing = [];
    this.#waitingBytes = this.#heardAt = 0;
    this.#ready = new Float32Array(0);
    this.#resampler.flush();
    this.#flowing = false;
    for (const name of marks) this.#options.played(name);
  }

  /** Fills the device's next block. */
  render(block: Float32Array): void {
    const fade = 1 - 1 / this.#samples(FADE_MS);
    let at = 0;
    while (at < block.length && this.#now >= this.#startAt && this.#refill(at)) {
      const part = this.#ready.subarray(0, block.length - at);
      block.set(part, at);
      at += part.length;
      this.#ready = this.#ready.subarray(part.length);
      this.#lastSample = part.at(-1) ?? 0;
      this.#heardAt = this.#now + at + this.#samples(this.#options.latencyMs);
    }
    // A jump to zero would click.
    for (; at < block.length; at++) {
      this.#lastSample = Math.abs(this.#lastSample) < 1e-5 ? 0 : this.#lastSample * fade;
      block[at] = this.#lastSample;
    }
    this.#now += block.length;
    this.#echoHeard();
  }

  get #drained(): boolean {
    return this.#waiting.length === 0 && this.#ready.length === 0 && !this.#flowing;
  }

  #admits(bytes: number): boolean {
    const fits =
      this.#waitingBytes + bytes <= MAX_QUEUED_MS * BYTES_PER_MS &&
      this.#waiting.length + this.#passing.length < MAX_QUEUED_ITEMS;
    if (!fits) this.#options.overflowed();
    return fits;
  }

  /** False when there is no more sound. `at` is how much of the block is filled. */
  #refill(at: number): boolean {
    while (this.#ready.length === 0 && !this.#drained) {
      const [item] = this.#waiting;
      if (item === undefined) {
        this.#ready = this.#resampler.flush();
        this.#flowing = false;
      } else if (typeof item === "string") {
        const heardAt = this.#now + at + this.#samples(HELD_MS + this.#options.latencyMs);
        this.#passing.push({ name: item, heardAt });
        this.#waiting.shift();
      } else {
        const slice = item.subarray(0, SLICE_BYTES);
        if (slice.length === item.length) this.#waiting.shift();
        else this.#waiting[0] = item.subarray(slice.length);
        this.#waitingBytes -= slice.length;
        this.#ready = this.#resampler.push(decodeMulaw(slice));
        this.#flowing = true;
      }
    }
    return this.#ready.length > 0;
  }

  #echoHeard(): void {
    for (let next = this.#passing[0]; next && next.heardAt <= this.#now; next = this.#passing[0]) {
      this.#passing.shift();
      this.#options.played(next.name);
    }
  }

  #samples(ms: number): number {
    return Math.ceil((ms * this.#options.rate) / 1000);
  }
}
