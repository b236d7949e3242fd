import type { Lines } from "../core/stock-lines.ts";
import type { Cancel, Clock } from "../host/clock.ts";

/** With the time that a speaker may take over an urgent line, this stays under 3 s. */
export const DEAD_AIR_MS = 2_400;
export const HOLD_MS = 8_000;
export const ECHO_MS = 1_000;

/**
 * - `owed`: the agent should be speaking by now.
 * - `holding`: an effect is running or an operator is deciding, and the caller has been told to wait.
 */
export type Silence = "owed" | "holding" | undefined;

/** Speaks up when the line has been silent too long. It runs beside the moves, as it is they that are stuck. */
export class DeadAir {
  readonly #clock: Clock;
  readonly #linesOf: () => Lines;
  readonly #speak: (text: string) => void;
  #silence: Silence;
  #warned = false;
  /** What the caller was asked to wait for is still what is being waited for. */
  #patient = false;
  /** Words to hurry, which came just before the agent's turn began. */
  #hurried: string | undefined;
  #cancel: Cancel = () => {};

  constructor(clock: Clock, lines: () => Lines, speak: (text: string) => void) {
    this.#clock = clock;
    this.#linesOf = lines;
    this.#speak = speak;
  }

  /** The caller has just been asked to wait. */
  get warned(): boolean {
    return this.#warned;
  }

  watch(silence: Silence): void {
    if (silence === this.#silence) return;
    if (this.#silence === "holding" && silence === "owed") this.#warned = this.#patient = false;
    this.#silence = silence;
    const hurried = this.#hurried;
    this.#hurried = undefined;
    if (silence === "owed" && hurried) this.#arm(ECHO_MS, () => hurried);
    else if (silence === "owed" && !this.#patient) this.#armSoon();
    else if (silence) this.#arm(HOLD_MS, ({ stillHolding }) => stillHolding);
    else this.#cancel();
  }

  /** Something has happened, so the caller is owed a prompt word again. A wait that has begun is not put off. */
  restart(): void {
    this.#hurried = undefined;
    this.#warned = false;
    this.moved();
  }

  /** A new move can stall in its own way. */
  moved(): void {
    if (!this.#patient) return;
    this.#patient = false;
    if (this.#silence === "owed") this.#armSoon();
  }

  /** Unless the agent speaks at once, these words are said. */
  hurry(words: string): void {
    if (this.#silence === "owed") this.#arm(ECHO_MS, () => words);
    else this.#hurried = words;
  }

  #armSoon(): void {
    const name = this.#warned ? "stillHolding" : "holding";
    this.#arm(DEAD_AIR_MS, (lines) => lines[name]);
  }

  /** The words are chosen when they are due, as the language may change meanwhile. */
  #arm(ms: number, words: (lines: Lines) => string): void {
    this.#cancel();
    this.#cancel = this.#clock.after(ms, () => {
      this.#warned = this.#patient = true;
      this.#speak(words(this.#linesOf()));
    });
  }
}
