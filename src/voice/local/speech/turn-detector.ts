import { swells } from "./loudness.ts";
import { FRAME_BYTES, FRAME_MS, type Reading, VoiceMeter } from "./voice-meter.ts";

export type TurnEvent = { type: "started" } | { type: "ended"; audio: Uint8Array };

interface Frame extends Reading {
  mulaw: Uint8Array;
}

const frames = (ms: number): number => Math.ceil(ms / FRAME_MS);

const PRE_ROLL = frames(300);
const POST_ROLL = frames(300);
const LONGEST_TURN = frames(20_000);
/** Speech always dips within this time, so the lowest level in it is the line's own noise. */
const FLOOR_WINDOW = frames(1500);
/** How far back a word is looked for. One that opens the stream stands out only once it has faded. */
const ONSET_WINDOW = frames(700);
/** Anything shorter is a click, and does not hold a turn open. */
const SHORTEST_SOUND = frames(60);
const ABOVE_FLOOR_DB = 6;
/** Sound this far below the turn's loudest is breath or the room. */
const BELOW_SPEECH_DB = 40;

/**
 * Finds a caller's turns in 8 kHz μ-law. It counts samples and never looks at a clock.
 *
 * @example
 * const turns = await TurnDetector.create();
 * for (const event of turns.push(frame)) if (event.type === "ended") hear(event.audio);
 */
export class TurnDetector {
  readonly #meter: VoiceMeter;
  readonly #endSilence: number;
  readonly #recentLevels: number[] = [];
  #partial = new Uint8Array(FRAME_BYTES);
  #partialLength = 0;
  /** The open turn, or else the latest frames that may become the start of one. */
  #frames: Frame[] = [];
  #turn: { loudest: number; spokenLength: number } | undefined;
  #closed = false;

  static async create({ endSilenceMs = 800 }: { endSilenceMs?: number } = {}): Promise<TurnDetector> {
    if (!(endSilenceMs > 0)) throw new RangeError(`endSilenceMs must be above zero, not ${endSilenceMs}.`);
    return new TurnDetector(await VoiceMeter.create(), frames(endSilenceMs));
  }

  private constructor(meter: VoiceMeter, endSilence: number) {
    this.#meter = meter;
    this.#endSilence = endSilence;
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
    this.#recentLevels.push(frame.level);
    if (this.#recentLevels.length > FLOOR_WINDOW) this.#recentLevels.shift();
    const gate = Math.min(...this.#recentLevels) + ABOVE_FLOOR_DB;

    const turn = this.#turn;
    if (!turn) return this.#startIfSpoken(gate);
    const least = Math.max(gate, turn.loudest - BELOW_SPEECH_DB);
    const latest = this.#frames.slice(-SHORTEST_SOUND);
    if (latest.every(({ level }) => level >= least) && latest.some(({ voiced }) => voiced)) {
      turn.spokenLength = this.#frames.length;
      turn.loudest = Math.max(turn.loudest, Math.min(...latest.map(({ level }) => level)));
    }
    // A word that is just beginning gets the time to prove itself.
    const silence = this.#frames.length - turn.spokenLength - (frame.level >= least ? SHORTEST_SOUND : 0);
    const over = silence >= this.#endSilence || this.#frames.length >= LONGEST_TURN;
    return over ? [this.#end(turn.spokenLength)] : [];
  }

  #startIfSpoken(gate: number): TurnEvent[] {
    if (this.#frames.length > ONSET_WINDOW + PRE_ROLL) this.#frames.shift();
    const held = this.#frames;
    let start = Math.max(0, held.length - ONSET_WINDOW);
    for (let end = start; end <= held.length; end++) {
      if ((held[end]?.level ?? -Infinity) >= gate) continue;
      const sound = held.slice(start, end);
      if (sound.some(({ voiced }) => voiced) && swells(sound.map(({ level }) => level))) {
        const from = Math.max(0, start - PRE_ROLL);
        this.#frames = held.slice(from);
        this.#turn = { loudest: -Infinity, spokenLength: end - from };
        return [{ type: "started" }];
      }
      start = end + 1;
    }
    return [];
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
