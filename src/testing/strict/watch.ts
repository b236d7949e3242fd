import { systemClock } from "../../host/clock.ts";
import { keep } from "./bounded.ts";

const DEFAULT_DEADLINE_MS = 30_000;
const VIOLATIONS_SHOWN = 10;

/** Collects one double's violations, and settles its waits. Deadlines use real time, so a fake clock cannot hang a test. */
export class Watch {
  readonly violations: string[] = [];
  readonly #waits = new Set<() => void>();
  readonly #deadlineMs: number;
  #closed = false;

  constructor(deadlineMs: number = DEFAULT_DEADLINE_MS) {
    this.#deadlineMs = deadlineMs;
  }

  violation(text: string): void {
    keep(this.violations, text);
    this.changed();
  }

  changed(): void {
    for (const check of this.#waits) check();
  }

  until(predicate: () => boolean, what: string, extraMs = 0): Promise<void> {
    const { promise, resolve, reject } = Promise.withResolvers<void>();
    const ms = this.#deadlineMs + extraMs;
    const stop = (): void => {
      cancel();
      this.#waits.delete(check);
    };
    const check = (): void => {
      try {
        if (predicate()) resolve();
        else if (this.#closed) reject(this.#failure(`The double was closed while waiting for ${what}.`));
        else return;
      } catch (error) {
        reject(error);
      }
      stop();
    };
    const cancel = systemClock.after(ms, () => {
      // The predicate may read state that changed without any event of ours.
      check();
      stop();
      reject(this.#failure(`Waited ${ms / 1000} s for ${what}.`));
    });
    this.#waits.add(check);
    check();
    return promise;
  }

  async within<T>(work: Promise<T>, what: string): Promise<T> {
    let settled = false;
    const settle = (): void => {
      settled = true;
      this.changed();
    };
    work.then(settle, settle);
    await this.until(() => settled, what);
    return work;
  }

  close(): void {
    this.#closed = true;
    this.changed();
  }

  #failure(text: string): Error {
    const shown = this.violations.slice(0, VIOLATIONS_SHOWN).map((violation) => `\n- ${violation}`);
    return new Error(
      `${text} Violations so far (${this.violations.length})${shown.length ? ":" : "."}${shown.join("")}`,
    );
  }
}
