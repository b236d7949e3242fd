import type { Clock } from "./clock.ts";

export class DeadlineError extends Error {
  override name = "DeadlineError";
}

/**
 * Rejects with a `DeadlineError` when `work` has not settled in time. The work itself is not stopped.
 *
 * @example await withDeadline(clock, 5_000, "The look-up", run());  // "The look-up took more than 5 s."
 */
export function withDeadline<T>(clock: Clock, ms: number, what: string, work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const cancel = clock.after(ms, () => reject(new DeadlineError(`${what} took more than ${ms / 1000} s.`)));
    work.then(resolve, reject).finally(cancel);
  });
}

/** Resolves when `work` has settled, or `ms` have passed. */
export function within(clock: Clock, ms: number, work: Promise<unknown>): Promise<void> {
  return withDeadline(clock, ms, "The wait", work).then(
    () => {},
    () => {},
  );
}
