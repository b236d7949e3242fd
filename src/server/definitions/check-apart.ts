import { fork } from "node:child_process";
import { constants, setPriority } from "node:os";
import { join } from "node:path";
import type { Report } from "../../check/check.ts";
import { MODULE_EXTENSION } from "../../host/package-files.ts";
import type { Document } from "../../store/definition-store.ts";

/** About twice what a search needs to reach its bound on configurations. */
const HEAP_MB = 2_048;

export interface CheckRequest extends Document {
  registryFile: string | undefined;
}

export type CheckAnswer = { report: Report } | { fault: string };

/** Checks a document in a process of its own, so that its memory and collections are not those of live calls. */
export function checkApart(request: CheckRequest, signal: AbortSignal): Promise<CheckAnswer> {
  const child = fork(join(import.meta.dirname, `check-process${MODULE_EXTENSION}`), {
    execArgv: [`--max-old-space-size=${HEAP_MB}`],
    stdio: ["ignore", "ignore", "ignore", "ipc"],
    signal,
    killSignal: "SIGKILL",
  });
  return new Promise<CheckAnswer>((resolve, reject) => {
    child.on("error", (error) =>
      signal.aborted ? reject(signal.reason) : resolve({ fault: error.message }),
    );
    child.on("exit", (code, killedBy) =>
      resolve({ fault: `Its process ended with ${killedBy ?? code}, perhaps for want of memory.` }),
    );
    child.on("message", (answer) => resolve(answer as CheckAnswer));
    child.on("spawn", () => {
      giveWay(child.pid);
      child.send(request);
    });
  }).finally(() => child.kill("SIGKILL"));
}

function giveWay(pid: number | undefined): void {
  try {
    if (pid) setPriority(pid, constants.priority.PRIORITY_BELOW_NORMAL);
  } catch {
    // A server that runs lower still may not raise it, and the check is as good either way.
  }
}
