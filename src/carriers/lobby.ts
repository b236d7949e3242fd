import type { Cancel } from "../host/clock.ts";

export const MAX_UNSTARTED = 1_000;

/**
 * One carrier's sockets that are open and have sent no `start`. The oldest makes way: a carrier sends its
 * own at once, so idle sockets cannot keep it out.
 */
export class Lobby {
  readonly #waiting = new Set<() => void>();

  /** Gives the way out. */
  enter(evict: () => void): Cancel {
    this.#waiting.add(evict);
    for (const oldest of this.#waiting) {
      if (this.#waiting.size <= MAX_UNSTARTED) break;
      this.#waiting.delete(oldest);
      oldest();
    }
    return () => void this.#waiting.delete(evict);
  }
}
