import type { Clock } from "../host/clock.ts";
import type { Frame } from "./frames.ts";

/**
 * What one stream may send. The rates are ten times a phone's, because simulated calls run fast, and the
 * bursts let a carrier catch up on five minutes. Audio is in characters of base64, of which 3 ms take 32.
 */
export const STREAM_RATES = {
  frames: { perSecond: 500, burst: 15_000 },
  bytes: { perSecond: 256 * 1024, burst: 8 * 1024 * 1024 },
  audio: { perSecond: 108_000, burst: 3_240_000 },
  keys: { perSecond: 20, burst: 200 },
  texts: { perSecond: 1, burst: 60 },
} as const;

class Allowance {
  readonly #perMs: number;
  readonly #burst: number;
  #left: number;
  #at = 0;

  constructor({ perSecond, burst }: { perSecond: number; burst: number }) {
    this.#perMs = perSecond / 1000;
    this.#burst = this.#left = burst;
  }

  /** An overrun starts a new burst. */
  overrun(amount: number, now: number): boolean {
    // The system's clock can be set back.
    this.#left = Math.min(this.#burst, this.#left + Math.max(0, now - this.#at) * this.#perMs) - amount;
    this.#at = now;
    if (this.#left >= 0) return false;
    this.#left = this.#burst;
    return true;
  }
}

/** Finds out a stream that floods. It is to be closed, not thinned: with a key dropped, 250 would be 25. */
export class StreamRate {
  readonly #clock: Clock;
  readonly #frames = new Allowance(STREAM_RATES.frames);
  readonly #bytes = new Allowance(STREAM_RATES.bytes);
  readonly #audio = new Allowance(STREAM_RATES.audio);
  readonly #keys = new Allowance(STREAM_RATES.keys);
  readonly #texts = new Allowance(STREAM_RATES.texts);

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** Counts a frame of so many bytes, which need not have been read, and says what has come too fast. */
  overrun(bytes: number, frame?: Frame): string | undefined {
    const now = this.#clock.now();
    if (this.#frames.overrun(1, now)) return "Frames came too fast.";
    if (this.#bytes.overrun(bytes, now)) return "Data came too fast.";
    switch (frame?.event) {
      case "media":
        return this.#audio.overrun(frame.media.payload.length, now) ? "Audio came too fast." : undefined;
      case "dtmf":
        return this.#keys.overrun(1, now) ? "Keys came too fast." : undefined;
      case "text":
        return this.#texts.overrun(1, now) ? "Typed turns came too fast." : undefined;
      default:
        return undefined;
    }
  }
}
