export type Cancel = () => void;

/** All time outside the core comes from a clock, so that tests can supply their own. */
export interface Clock {
  /** Milliseconds since the Unix epoch. */
  now(): number;
  after(ms: number, callback: () => void): Cancel;
}

// setTimeout fires at once when asked for more than this.
const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: () => Date.now(),
  after(ms, callback) {
    let timeout: ReturnType<typeof setTimeout>;
    const wait = (left: number): void => {
      timeout =
        left > LONGEST_TIMEOUT_MS
          ? setTimeout(wait, LONGEST_TIMEOUT_MS, left - LONGEST_TIMEOUT_MS)
          : setTimeout(callback, left);
    };
    wait(Math.max(0, ms));
    return () => clearTimeout(timeout);
  },
};

export function pause(clock: Clock, ms: number): Promise<void> {
  return new Promise((resolve) => clock.after(ms, resolve));
}
