import type { View } from "../../core/view.ts";
import type { Stretch } from "../../runtime/backlog.ts";
import { KEY_PAUSE_MS } from "../key-buffer.ts";
import { AFTER_SPEECH_MS } from "../withheld.ts";
import { type CallerPiece, endOf, JITTER_MS } from "./tracks.ts";

/** A key's tone can lead or trail its event, and a caller learns late that a state has been left. */
export const MARGIN_MS = 1_000;
/** A carrier may report a key only when it is let go. */
const HELD_KEY_MS = 3_000;
/** How far back a key can reach, with a second for its event to be late in. */
export const LOOK_BACK_MS = MARGIN_MS + HELD_KEY_MS + 1_000;
/** A stall can leave a gap as long as the jitter in the middle of a tone. */
const AFTER_TONE_MS = 2 * JITTER_MS;
/** On a noisy line, the sound never ends. */
const MAX_TONE_MS = 10_000;
const MAX_SPEECH_MS = 60_000;

/** The caller is silenced here, and for as long as a sound that began here goes on with no pause of `pauseMs`. */
interface Muted extends Stretch {
  pauseMs: number;
  limit: number;
}

/** Where the tone that a key's event stands for may have begun. */
function toneStart(pieces: readonly CallerPiece[], keyAt: number): number {
  let from = keyAt - MARGIN_MS;
  for (const piece of pieces.toReversed()) {
    const leadsIn = piece.sounding && piece.at < from && endOf(piece) > from - AFTER_TONE_MS;
    if (leadsIn) from = piece.at;
  }
  return Math.max(from, keyAt - MARGIN_MS - HELD_KEY_MS);
}

/** Decides which stretches of a call may hold a secret, in a flow that has one. */
export class Hush {
  /** While a state asked. The last may be without an end. */
  #asked: Stretch[] = [];
  #muted: Muted[] = [];
  #pauseMs = AFTER_SPEECH_MS;

  get asking(): boolean {
    return this.#asked.at(-1)?.to === Infinity;
  }

  follow({ secret, pauseMs = 0 }: View, now: number): void {
    const open = this.asking ? this.#asked.at(-1) : undefined;
    if (secret) this.#pauseMs = Math.max(this.#pauseMs, pauseMs);
    if (secret && !open) this.#asked.push({ from: now, to: Infinity });
    if (secret || !open) return;
    open.to = now;
    this.spoken(open);
  }

  /** The caller may have been giving a secret then. */
  spoken({ from, to }: Stretch): void {
    this.#mute({ from, to: to + MARGIN_MS, pauseMs: this.#pauseMs, limit: to + MAX_SPEECH_MS });
  }

  /** The caller's audio breaks off, perhaps between a tone and its event. */
  brokeOff(pieces: readonly CallerPiece[]): void {
    const last = pieces.at(-1);
    if (!last) return;
    const to = endOf(last);
    this.#mute({ from: toneStart(pieces, to), to, pauseMs: 0, limit: to });
  }

  /** What to silence from `since` on, judged by all the caller's audio that is still unwritten. */
  decide(pieces: readonly CallerPiece[], since: number, now: number): { both: Stretch[]; caller: Stretch[] } {
    const last = pieces.at(-1);
    if (last?.sounding && now - endOf(last) > MARGIN_MS) this.brokeOff(pieces);
    this.#asked = this.#asked.filter(({ to }) => to > since);
    // Audio that a stall has held up can still lengthen a stretch that seemed to be over.
    this.#muted = this.#muted.filter(({ to, limit }) => Math.max(to, limit) > since);
    // A stall moves audio away from the time at which it came, so cues go by their place in it.
    let keyAt = -Infinity;
    for (const piece of pieces) {
      const { at, cue } = piece;
      if (cue === "asked") this.spoken({ from: at, to: endOf(piece) });
      if (cue !== "key") continue;
      // Callers say the digits as they key them.
      const from = at - keyAt <= KEY_PAUSE_MS ? keyAt : toneStart(pieces, at);
      this.#mute({ from, to: at + MARGIN_MS, pauseMs: AFTER_TONE_MS, limit: at + MAX_TONE_MS });
      keyAt = at;
    }
    for (const muted of this.#muted) {
      for (const piece of pieces) {
        if (piece.sounding && endOf(piece) > muted.from && piece.at < Math.min(muted.to, muted.limit))
          muted.to = Math.max(muted.to, endOf(piece) + muted.pauseMs);
      }
    }
    return { both: this.#asked, caller: [...this.#asked, ...this.#muted] };
  }

  #mute(more: Muted): void {
    const joined = this.#muted.find(
      ({ from, to, pauseMs }) => pauseMs === more.pauseMs && from <= more.to && more.from <= to,
    );
    if (!joined) this.#muted.push(more);
    else {
      joined.from = Math.min(joined.from, more.from);
      joined.to = Math.max(joined.to, more.to);
      joined.limit = Math.max(joined.limit, more.limit);
    }
  }
}
