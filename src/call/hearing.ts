import { BYTES_PER_MS, MULAW_SILENCE } from "../audio/g711.ts";
import type { Cancel, Clock } from "../host/clock.ts";

const GAP_CHECK_MS = 750;
const MAX_SPEECH_MS = 60_000;
// Enough for a model's connection to open, at 20 ms a frame.
const MAX_HELD_FRAMES = 500;
const SECOND_OF_SILENCE = Buffer.alloc(1_000 * BYTES_PER_MS, MULAW_SILENCE).toString("base64");

/** Carries the caller's audio to the model, and sees to it that a turn which has begun also ends. */
export class Hearing {
  readonly #clock: Clock;
  readonly #ear: () => { hear(payload: string): void } | undefined;
  readonly #onEndless: () => void;
  #held: string[] = [];
  #flowing = false;
  #cancelCheck: Cancel | undefined;

  constructor(clock: Clock, ear: () => { hear(payload: string): void } | undefined, onEndless: () => void) {
    this.#clock = clock;
    this.#ear = ear;
    this.#onEndless = onEndless;
  }

  get callerSpeaking(): boolean {
    return this.#cancelCheck !== undefined;
  }

  audio(payload: string): void {
    const ear = this.#ear();
    if (!ear) {
      if (this.#held.push(payload) > MAX_HELD_FRAMES) this.#held.shift();
      return;
    }
    this.#flowing = true;
    if (this.#held.length > 0) this.releaseHeld();
    ear.hear(payload);
  }

  /** Passes on what came while no model was open. */
  releaseHeld(): void {
    const ear = this.#ear();
    if (ear) for (const payload of this.#held.splice(0)) ear.hear(payload);
  }

  speechStarted(): void {
    this.speechEnded();
    const deadline = this.#clock.now() + MAX_SPEECH_MS;
    const check = (): void => {
      const stalled = !this.#flowing;
      this.#flowing = false;
      this.#cancelCheck = this.#clock.after(GAP_CHECK_MS, check);
      // Voice detection counts samples, so it would wait for ever on a line that sends none in silence.
      if (stalled) this.#ear()?.hear(SECOND_OF_SILENCE);
      if (this.#clock.now() >= deadline) this.#onEndless();
    };
    this.#cancelCheck = this.#clock.after(GAP_CHECK_MS, check);
  }

  speechEnded(): void {
    this.#cancelCheck?.();
    this.#cancelCheck = undefined;
  }
}
