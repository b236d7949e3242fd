import { LOG_LIMIT } from "../strict/bounded.ts";

/** Runs work at once, or keeps it in order while a test holds the gate shut. */
export class Gate {
  #waiting: (() => void)[] | undefined;

  /** Returns the function that opens the gate again. */
  hold(): () => void {
    this.#waiting ??= [];
    return () => {
      const waiting = this.#waiting ?? [];
      this.#waiting = undefined;
      for (const work of waiting) work();
    };
  }

  pass(work: () => void): void {
    if (!this.#waiting) work();
    else if (this.#waiting.length < LOG_LIMIT) this.#waiting.push(work);
    else throw new Error(`Over ${LOG_LIMIT} events are being held. Release them.`);
  }
}
