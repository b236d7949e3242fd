import { TryLaterError } from "../../core/effect.ts";
import { type Clock, pause } from "../../host/clock.ts";
import { DeadlineError, withDeadline } from "../../host/deadline.ts";

const ATTEMPTS = 3;
const FIRST_PAUSE_MS = 1_000;
const LONGEST_PAUSE_MS = 30_000;
const ANSWER_MS = 120_000;

/** Asks a model from outside an effect, where no journal does the retrying. `stop` ends a pause too. */
export async function persist<T>(
  clock: Clock,
  stop: AbortSignal,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    stop.throwIfAborted();
    const own = new AbortController();
    const signal = AbortSignal.any([stop, own.signal]);
    const stopped = new Promise<void>((resolve) => signal.addEventListener("abort", () => resolve()));
    try {
      return await withDeadline(clock, ANSWER_MS, "The model", work(signal));
    } catch (error) {
      if (error instanceof DeadlineError) own.abort();
      if (!(error instanceof TryLaterError) || attempt === ATTEMPTS || error.waitMs > LONGEST_PAUSE_MS)
        throw error;
      await Promise.race([stopped, pause(clock, Math.max(error.waitMs, FIRST_PAUSE_MS * attempt))]);
    }
  }
}
