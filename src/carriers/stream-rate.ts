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

type Kind = keyof typeof STREAM_RATES;

const KINDS = Object.keys(STREAM_RATES) as Kind[];

/** Gives the function that takes an amount from a stream's allowance of this kind. An overrun starts a new burst. */
function overrunOf(kind: Kind): (ledger: number[], amount: number, now: number) => boolean {
  const { perSecond, burst } = STREAM_RATES[kind];
  const slot = 2 * KINDS.indexOf(kind);
  return (ledger, amount, now) => {
    // The system's clock can be set back.
    const earned = (Math.max(0, now - (ledger[slot + 1] ?? 0)) * perSecond) / 1000;
    const used = Math.max(0, (ledger[slot] ?? 0) - earned) + amount;
    ledger[slot] = used > burst ? 0 : used;
    ledger[slot + 1] = now;
    return used > burst;
  };
}

const tooMany = {
  frames: overrunOf("frames"),
  bytes: overrunOf("bytes"),
  audio: overrunOf("audio"),
  keys: overrunOf("keys"),
  texts: overrunOf("texts"),
};

/** Finds out a stream that floods. It is to be closed, not thinned: with a key dropped, 250 would be 25. */
export class StreamRate {
  readonly #clock: Clock;
  /** For each kind, how much was used and when. It is one array because every frame reads it. */
  readonly #ledger: number[] = KINDS.flatMap(() => [0, 0]);

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** Counts a frame of so many bytes, which need not have been read, and says what has come too fast. */
  overrun(bytes: number, frame?: Frame): string | undefined {
    const ledger = this.#ledger;
    const now = this.#clock.now();
    if (tooMany.frames(ledger, 1, now)) return "Frames came too fast.";
    if (tooMany.bytes(ledger, bytes, now)) return "Data came too fast.";
    switch (frame?.event) {
      case "media":
        return tooMany.audio(ledger, frame.media.payload.length, now) ? "Audio came too fast." : undefined;
      case "dtmf":
        return tooMany.keys(ledger, 1, now) ? "Keys came too fast." : undefined;
      case "text":
        return tooMany.texts(ledger, 1, now) ? "Typed turns came too fast." : undefined;
      default:
        return undefined;
    }
  }
}
