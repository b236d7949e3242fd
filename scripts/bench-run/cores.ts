import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";

/** Those that this thread may run on. None where Linux does not say. */
export function allowedCores(): number[] {
  if (process.platform !== "linux") return [];
  const list =
    /^Cpus_allowed_list:\s*(\S+)/m.exec(readFileSync("/proc/thread-self/status", "utf8"))?.[1] ?? "";
  return list.split(",").flatMap((range) => {
    const [from = 0, to = from] = range.split("-").map(Number);
    return Array.from({ length: to - from + 1 }, (_, at) => from + at);
  });
}

/** Moves one thread, which for a process's id is its main one. Threads that it starts later follow it. */
export function confine(threadId: number, cores: readonly number[]): void {
  execFileSync("taskset", ["-cp", cores.join(","), String(threadId)], { stdio: "pipe", timeout: 10_000 });
}

/**
 * Gives the load's main thread and a bridge's a core each. Linux otherwise tends to wake one on the other's core,
 * and most of a frame's delay is then the load's own work.
 */
export function keepApart(bridgeId: number, cores: readonly number[]): Disposable {
  confine(process.pid, cores.slice(0, 1));
  confine(bridgeId, cores.slice(-1));
  return { [Symbol.dispose]: () => confine(process.pid, cores) };
}
