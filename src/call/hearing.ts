import { BYTES_PER_MS, MULAW_SILENCE } from "../audio/g711.ts";
import { byteLengthOf } from "../audio/sound.ts";
import type { Cancel, Clock } from "../host/clock.ts";
import type { VoiceSession } from "./voice-model.ts";

const GAP_CHECK_MS = 750;
export const LONG_SPEECH_MS = 6_000;
/** Speech that is heard this soon after withheld audio may have begun in it. */
const AFTER_GAP_MS = 300;
const MAX_SPEECH_MS = 60_000;
// Enough for a model's connection to open, at 20 ms a frame.
const MAX_HELD_FRAMES = 500;
// Five seconds of frames. Voice detection reports speech well within that.
const TIMED_FRAMES = 256;
/** No model's own pause is longer. */
const USUAL_PAUSE_MS = 800;
/** Silence that is to end a turn outlasts the pause by this much. */
const PAUSE_MARGIN_MS = 200;

interface Listening {
  readonly session: Pick<VoiceSession, "hear" | "pauseMs"> | undefined;
}

function slotOf(frame: number): number {
  return 2 * (frame % TIMED_FRAMES);
}

/** Carries the caller's audio to the model, and sees to it that a turn which has begun also ends. */
export class Hearing {
  readonly #clock: Clock;
  readonly #voice: Listening;
  readonly #onEndless: () => void;
  readonly #onLong: () => void;
  /** For each frame, when it arrived and then its length. */
  readonly #timings = Array.from({ length: 2 * TIMED_FRAMES }, () => 0);
  #frames = 0;
  #speakingSince = 0;
  #gap: { from: number; to: number } | undefined;
  #held: string[] | undefined;
  #flowing = false;
  #cancelCheck: Cancel | undefined;

  constructor(clock: Clock, voice: Listening, onEndless: () => void, onLong: () => void) {
    this.#clock = clock;
    this.#voice = voice;
    this.#onEndless = onEndless;
    this.#onLong = onLong;
  }

  get callerSpeaking(): boolean {
    return this.#cancelCheck !== undefined;
  }

  get speakingLong(): boolean {
    return this.callerSpeaking && this.#clock.now() - this.#speakingSince >= LONG_SPEECH_MS;
  }

  /** A frame is being kept from the model. */
  skip(): void {
    const now = this.#clock.now();
    this.#gap = { from: this.#gap && now - this.#gap.to <= AFTER_GAP_MS ? this.#gap.from : now, to: now };
  }

  audio(payload: string): void {
    this.#time(payload);
    const ear = this.#voice.session;
    if (!ear) {
      this.#held ??= [];
      if (this.#held.push(payload) > MAX_HELD_FRAMES) this.#held.shift();
      return;
    }
    this.#flowing = true;
    if (this.#held) this.releaseHeld();
    ear.hear(payload);
  }

  /**
   * When the audio so far back arrived. Marks and frames share one socket, so this orders a caller's first
   * word against the end of a question, however late the model reports it.
   */
  arrivalOf(agoMs: number): number {
    let at = this.#clock.now();
    // Half a millisecond, so that rounding cannot reach into the frame before.
    for (let back = 1, left = agoMs - 0.5; left > 0 && back <= this.#frames; back++) {
      if (back > TIMED_FRAMES) return at - left;
      const slot = slotOf(this.#frames - back);
      at = this.#timings[slot] ?? at;
      left -= this.#timings[slot + 1] ?? 0;
    }
    const gap = this.#gap;
    return gap && at >= gap.to && at - gap.to <= AFTER_GAP_MS ? gap.from : at;
  }

  /** A mark has come. After a stall, the frames that were sent before it share its millisecond. */
  markArrived(): void {
    const now = this.#clock.now();
    for (let slot = 0; slot < this.#timings.length; slot += 2)
      if (this.#timings[slot] === now) this.#timings[slot] = now - 1;
  }

  #time(payload: string): void {
    const slot = slotOf(this.#frames++);
    this.#timings[slot] = this.#clock.now();
    this.#timings[slot + 1] = byteLengthOf(payload) / BYTES_PER_MS;
  }

  /** Passes on what came while no model was open. */
  releaseHeld(): void {
    const ear = this.#voice.session;
    const held = this.#held;
    if (!ear || !held) return;
    this.#held = undefined;
    for (const payload of held) ear.hear(payload);
  }

  speechStarted(): void {
    this.speechEnded();
    this.#speakingSince = this.#clock.now();
    const deadline = this.#speakingSince + MAX_SPEECH_MS;
    const check = (): void => {
      const stalled = !this.#flowing;
      this.#flowing = false;
      this.#cancelCheck = this.#clock.after(GAP_CHECK_MS, check);
      // Voice detection counts samples, so it would wait for ever on a line that sends none in silence.
      if (stalled) this.#sendSilence(this.#missedMs);
      if (this.#clock.now() >= deadline) this.#onEndless();
      else if (this.speakingLong) this.#onLong();
    };
    this.#cancelCheck = this.#clock.after(GAP_CHECK_MS, check);
  }

  /** Ends the turn for the model too. It would otherwise take the caller's next words as more of it. */
  cutShort(): void {
    if (this.callerSpeaking) this.#sendSilence(this.#pauseMs + PAUSE_MARGIN_MS);
    this.speechEnded();
  }

  get #pauseMs(): number {
    return Math.max(USUAL_PAUSE_MS, this.#voice.session?.pauseMs ?? 0);
  }

  /** A stall has all but lasted the usual pause. A longer one is filled no faster than time passes. */
  get #missedMs(): number {
    if (this.#pauseMs === USUAL_PAUSE_MS) return USUAL_PAUSE_MS + PAUSE_MARGIN_MS;
    const fedAt = this.#timings[slotOf(this.#frames - 1)] ?? 0;
    return Math.min(Math.max(GAP_CHECK_MS, this.#clock.now() - fedAt), this.#pauseMs + PAUSE_MARGIN_MS);
  }

  #sendSilence(ms: number): void {
    const payload = Buffer.alloc(Math.round(ms) * BYTES_PER_MS, MULAW_SILENCE).toString("base64");
    this.#time(payload);
    this.#voice.session?.hear(payload);
  }

  speechEnded(): void {
    this.#cancelCheck?.();
    this.#cancelCheck = undefined;
  }
}
