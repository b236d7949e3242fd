import { setTimeout as sleep } from "node:timers/promises";

/** Whether the condition came to hold in time. Throws once the signal is aborted. */
export async function holdsWithin(
  ms: number,
  condition: () => boolean | Promise<boolean>,
  { everyMs = 25, signal }: { everyMs?: number; signal?: AbortSignal } = {},
): Promise<boolean> {
  const deadline = Date.now() + ms;
  while (!(await condition())) {
    if (Date.now() >= deadline) return false;
    await sleep(everyMs, undefined, { signal });
  }
  return true;
}
