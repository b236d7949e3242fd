import { BYTES_PER_MS } from "../../audio/g711.ts";
import { Span } from "../../audio/span.ts";

/** Frames that come this much early or late still follow on from each other. */
export const JITTER_MS = 200;
/** Several times what a line sends between two writes. */
const MAX_PIECES = 4_000;

export interface Piece {
  at: number;
  audio: Uint8Array;
}

export interface CallerPiece extends Piece {
  sounding: boolean;
  /** `asked`: it came while a state asked for a secret. `key`: it has no audio, and stands for a key's event. */
  cue?: "asked" | "key" | undefined;
}

export function endOf({ at, audio }: Piece): number {
  return at + audio.length / BYTES_PER_MS;
}

/** The audio of one side that has yet to be written, in order. */
class Track<P extends Piece> {
  pieces: P[] = [];

  take(from: number, to: number): Span {
    const span = new Span(from, to);
    for (const { at, audio } of this.pieces) span.lay(at, audio);
    this.pieces = this.pieces.filter((piece) => endOf(piece) > to);
    return span;
  }

  protected get end(): number {
    const last = this.pieces.at(-1);
    return last ? endOf(last) : -Infinity;
  }
}

/** The agent's audio is sent ahead of time, so it is placed where it will play. */
export class AgentTrack extends Track<Piece> {
  add(audio: Uint8Array, now: number): void {
    this.pieces.push({ at: Math.max(now, this.end), audio });
  }

  clear(now: number): void {
    this.pieces = this.pieces
      .filter(({ at }) => at < now)
      .map(({ at, audio }) => ({ at, audio: audio.subarray(0, (now - at) * BYTES_PER_MS) }));
  }
}

/** The caller's audio has been spoken by the time it comes, so it is placed to end then. */
export class CallerTrack extends Track<CallerPiece> {
  add(heard: Omit<CallerPiece, "at">, now: number): void {
    const { pieces, end } = this;
    // Without its key, a tone that is held already would be written.
    const needed = heard.cue === "key" && pieces.at(-1)?.cue !== "key";
    if (pieces.length >= MAX_PIECES && !needed) return;
    const at = now - heard.audio.length / BYTES_PER_MS;
    pieces.push({ ...heard, at: at - end > JITTER_MS ? at : end });
    if (this.end - now > JITTER_MS) this.#moveBack(now);
  }

  /** Frames that come in a burst were spoken during the gap before it. */
  #moveBack(now: number): void {
    let limit = now;
    for (const piece of this.pieces.toReversed()) {
      if (endOf(piece) <= limit) return;
      piece.at -= endOf(piece) - limit;
      limit = piece.at;
    }
  }
}
