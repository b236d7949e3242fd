import type { Cancel, Clock } from "../host/clock.ts";

const MAX_HELD = 5;
const MAX_WAIT_MS = 100;

/** Puts numbered frames back in order. A frame in order is never delayed, and a lost one is given up on. */
export class FrameOrder {
  readonly #clock: Clock;
  readonly #deliver: (payload: string) => void;
  readonly #held = new Map<number, string>();
  #next = 1;
  #cancelWait: Cancel | undefined;

  constructor(clock: Clock, deliver: (payload: string) => void) {
    this.#clock = clock;
    this.#deliver = deliver;
  }

  /** True for a frame that is in order, which is left to the caller. Any other is delivered here, or dropped. */
  admits(chunk: number, payload: string): boolean {
    if (chunk < this.#next) return false;
    if (chunk === this.#next && !this.#cancelWait) {
      this.#next += 1;
      return true;
    }
    this.#held.set(chunk, payload);
    this.#release(this.#held.size > MAX_HELD);
    return false;
  }

  /** For a stream that numbers its frames from 1 again, and for one that has ended. */
  reset(): void {
    this.#held.clear();
    this.#next = 1;
    this.#release(false);
  }

  #release(skipGap: boolean): void {
    if (skipGap) this.#next = Math.min(...this.#held.keys());
    for (
      let payload = this.#held.get(this.#next);
      payload !== undefined;
      payload = this.#held.get(this.#next)
    ) {
      this.#held.delete(this.#next++);
      this.#deliver(payload);
    }
    if (skipGap || this.#held.size === 0) {
      this.#cancelWait?.();
      this.#cancelWait = undefined;
    }
    if (this.#held.size > 0) this.#cancelWait ??= this.#clock.after(MAX_WAIT_MS, () => this.#release(true));
  }
}
