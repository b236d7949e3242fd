import { join } from "node:path";
import { FlowError, messageOf } from "../core/errors.ts";
import type { Clock } from "../host/clock.ts";
import { DeadlineError, withDeadline } from "../host/deadline.ts";
import { MODULE_EXTENSION } from "../host/package-files.ts";
import { startThread } from "../host/thread.ts";

export const IMPORT_LIMIT_MS = 20_000;
const HEAP_MB = 1_024;
/** Node's exit code for a top-level await that nothing is left to settle. */
const UNSETTLED = 13;

export type TrialMessage = { file: string; stamp: string } | "finished";

interface Trial {
  shownAs: string;
  clock: Clock;
  signal: AbortSignal;
  /** Told of each of the user's files that it reaches. */
  reached(file: string, stamp: string): void;
}

/**
 * Imports a module on a thread that can be stopped, and rejects unless its top level returns or throws.
 * A loop or an exit there would otherwise take every live call with it.
 */
export async function tryImport(file: string, { shownAs, clock, signal, reached }: Trial): Promise<void> {
  const worker = startThread(join(import.meta.dirname, `import-trial-worker${MODULE_EXTENSION}`), {
    workerData: file,
    stdout: true,
    stderr: true,
    resourceLimits: { maxOldGenerationSizeMb: HEAP_MB },
  });
  // The import that follows prints the same.
  for (const output of [worker.stdout, worker.stderr]) output.resume();
  const { promise, resolve, reject } = Promise.withResolvers<void>();
  worker.on("message", (it: TrialMessage) => (it === "finished" ? resolve() : reached(it.file, it.stamp)));
  worker.on("error", reject);
  worker.on("exit", (code) =>
    reject(new Error(`Its top level ${code === UNSETTLED ? "never finishes" : "ends the process"}.`)),
  );
  signal.addEventListener("abort", () => reject(signal.reason));
  try {
    await withDeadline(clock, IMPORT_LIMIT_MS, "Its top level", promise);
  } catch (error) {
    const mend = error instanceof DeadlineError ? " Move slow work into an effect." : "";
    throw new FlowError(`${shownAs} does not load. ${messageOf(error)}${mend}`, { cause: error });
  } finally {
    void worker.terminate();
  }
}
