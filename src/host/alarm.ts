import type { Cancel, Clock } from "./clock.ts";

/** A timer that costs next to nothing to put off, for a deadline that moves with every frame. */
export class Alarm {
  readonly #clock: Clock;
  readonly #ring: () => void;
  #cancel: Cancel | undefined;
  #armedFor = 0;
  #dueAt = 0;

  constructor(clock: Clock, ring: () => void) {
    this.#clock = clock;
    this.#ring = ring;
  }

  /** Rings once, `ms` from now, in place of whenever it was to ring. */
  set(ms: number, now: number = this.#clock.now()): void {
    this.#dueAt = now + ms;
    if (!this.#cancel || this.#dueAt < this.#armedFor) this.#arm(ms);
  }

  clear(): void {
    this.#cancel?.();
    this.#cancel = undefined;
  }

  #arm(ms: number): void {
    this.#cancel?.();
    this.#armedFor = this.#dueAt;
    this.#cancel = this.#clock.after(ms, this.#wake);
  }

  readonly #wake = (): void => {
    this.#cancel = undefined;
    // The system's clock can be set back, so the wait is no longer than it was put off by.
    const left = this.#dueAt - Math.max(this.#armedFor, this.#clock.now());
    if (left > 0) this.#arm(left);
    else this.#ring();
  };
}
