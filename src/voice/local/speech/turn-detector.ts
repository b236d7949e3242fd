import { findSwells } from "./loudness.ts";
import { FRAME_BYTES, FRAME_MS, type Reading, VoiceMeter } from "./voice-meter.ts";

/** `atMs`: where the speech began, in all the audio so far. */
export type TurnEvent = { type: "started"; atMs: number } | { type: "ended"; audio: Uint8Array };

interface Frame extends Reading {
  mulaw: Uint8Array;
}

interface Turn {
  loudest: number;
  /** How many frames there are up to the end of the latest speech. */
  spokenLength: number;
}

const frames = (ms: number): number => Math.ceil(ms / FRAME_MS);

export const USUAL_PAUSE_MS = 800;

const PRE_ROLL = frames(300);
const POST_ROLL = frames(300);
const LONGEST_TURN = frames(20_000);
/** Speech always dips within this time, so the lowest level in it is the line's own noise. */
const FLOOR_WINDOW = frames(1500);
/** How far back a word is looked for. One that opens the stream stands out only once it has faded. */
const ONSET_WINDOW = frames(700);
/** How much is held while nobody speaks. */
const LOOK_BACK = frames(2000);
/** Anything shorter is a click, and does not hold a turn open. */
const SHORTEST_SOUND = frames(60);
/** How long the unvoiced start or end of a word can last, as in "six". */
const CONSONANT = frames(300);
const ABOVE_FLOOR_DB = 6;
/** Sound this far below the turn's loudest is breath or the room. */
const BELOW_SPEECH_DB = 50;

function pauseFrames(ms: number): number {
  if (!(ms > 0)) throw new RangeError(`endSilenceMs must be above zero, not ${ms}.`);
  return frames(ms);
}

/**
 * Finds a caller's turns in 8 kHz μ-law. It counts samples and never looks at a clock.
 *
 * @example
 * const turns = await TurnDetector.create();
 * for (const event of turns.push(frame)) if (event.type === "ended") hear(event.audio);
 */
export class TurnDetector {
  readonly #meter: VoiceMeter;
  #endSilence: number;
  readonly #recentLevels: number[] = [];
  #partial = new Uint8Array(FRAME_BYTES);
  #partialLength = 0;
  #taken = 0;
  /** The open turn, or else the latest frames that may become the start of one. */
  #frames: Frame[] = [];
  #turn: Turn | undefined;
  #closed = false;

  static async create({
    endSilenceMs = USUAL_PAUSE_MS,
  }: {
    endSilenceMs?: number;
  } = {}): Promise<TurnDetector> {
    const endSilence = pauseFrames(endSilenceMs);
    return new TurnDetector(await VoiceMeter.create(), endSilence);
  }

  private constructor(meter: VoiceMeter, endSilence: number) {
    this.#meter = meter;
    this.#endSilence = endSilence;
  }

  /** Applies to the open turn too. */
  endAfter(silenceMs: number): void {
    this.#endSilence = pauseFrames(silenceMs);
  }

  push(mulaw: Uint8Array): TurnEvent[] {
    const events: TurnEvent[] = [];
    for (let at = 0; at < mulaw.length && !this.#closed; ) {
      const part = mulaw.subarray(at, at + FRAME_BYTES - this.#partialLength);
      this.#partial.set(part, this.#partialLength);
      this.#partialLength += part.length;
      at += part.length;
      if (this.#partialLength < FRAME_BYTES) break;
      events.push(...this.#take(this.#partial));
      this.#partial = new Uint8Array(FRAME_BYTES);
      this.#partialLength = 0;
    }
    return events;
  }

  /** Ends the open turn, if any: for when frames have stopped coming. */
  flush(): TurnEvent[] {
    return this.#turn ? [this.#end(this.#turn.spokenLength)] : [];
  }

  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    this.#turn = undefined;
    this.#frames = [];
    this.#meter.close();
  }

  #take(mulaw: Uint8Array): TurnEvent[] {
    const frame = { mulaw, ...this.#meter.read(mulaw) };
    this.#frames.push(frame);
    this.#taken += 1;
    this.#recentLevels.push(frame.level);
    if (this.#recentLevels.length > FLOOR_WINDOW) this.#recentLevels.shift();
    const gate = Math.min(...this.#recentLevels) + ABOVE_FLOOR_DB;

    return this.#turn ? this.#endIfOver(this.#turn, gate) : this.#startIfSpoken(gate);
  }

  #endIfOver(turn: Turn, gate: number): TurnEvent[] {
    const held = this.#frames;
    const least = Math.max(gate, turn.loudest - BELOW_SPEECH_DB);
    // The pause so far is judged afresh each time, as it may have shown the line to be quieter than was known.
    for (let end = Math.max(turn.spokenLength + 1, SHORTEST_SOUND); end <= held.length; end++) {
      const level = Math.min(...held.slice(end - SHORTEST_SOUND, end).map((frame) => frame.level));
      if (level >= least && held.slice(Math.max(0, end - CONSONANT), end).some(({ voiced }) => voiced)) {
        turn.spokenLength = end;
        turn.loudest = Math.max(turn.loudest, level);
      }
    }
    // A sound that is just beginning gets the time to prove itself a word.
    const grace = (held.at(-1)?.level ?? -Infinity) >= least ? CONSONANT : 0;
    const over = held.length - turn.spokenLength >= this.#endSilence + grace || held.length >= LONGEST_TURN;
    return over ? [this.#end(turn.spokenLength)] : [];
  }

  #startIfSpoken(gate: number): TurnEvent[] {
    if (this.#frames.length > LOOK_BACK) this.#frames.shift();
    const held = this.#frames;
    const levels = held.map(({ level }, index) => (index < held.length - ONSET_WINDOW ? -Infinity : level));
    const word = findSwells(levels, gate).find(({ start, end }) =>
      held.slice(start, end).some(({ voiced }) => voiced),
    );
    if (!word) return [];
    const onset = this.#earliestSound(word.start, gate);
    const from = Math.max(0, onset - PRE_ROLL);
    this.#frames = held.slice(from);
    this.#turn = { loudest: -Infinity, spokenLength: word.end - from };
    return [{ type: "started", atMs: (this.#taken - held.length + onset) * FRAME_MS }];
  }

  /** A clipped first word may be too slight to start a turn, yet without it a number is a different number. */
  #earliestSound(start: number, gate: number): number {
    let earliest = start;
    for (let at = start - 1; at >= 0 && earliest - at <= this.#endSilence + SHORTEST_SOUND; at--) {
      if (this.#frames.slice(at, at + SHORTEST_SOUND).every(({ level }) => level >= gate)) earliest = at;
    }
    return earliest;
  }

  #end(spokenLength: number): TurnEvent {
    const kept = this.#frames.slice(0, spokenLength + POST_ROLL);
    const audio = new Uint8Array(kept.length * FRAME_BYTES);
    for (const [index, { mulaw }] of kept.entries()) audio.set(mulaw, index * FRAME_BYTES);
    this.#frames = [];
    this.#turn = undefined;
    return { type: "ended", audio };
  }
}
