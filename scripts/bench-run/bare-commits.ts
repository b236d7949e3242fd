import { once } from "node:events";
import { startThread } from "../../src/host/thread.ts";
import type { Site } from "./bridge.ts";

/** Times one-row commits for as long as `work` runs, on a thread that the load cannot hold up. */
export async function withBareCommits<T>(
  { databaseUrl, cores }: Site,
  work: () => Promise<T>,
): Promise<{ result: T; commits: number[] }> {
  const worker = startThread(new URL("commit-worker.ts", import.meta.url), {
    workerData: { databaseUrl, cores },
  });
  try {
    await once(worker, "message", { signal: AbortSignal.timeout(60_000) });
    const commits: number[] = [];
    worker.on("message", (ms: number) => commits.push(ms));
    const failed = once(worker, "error").then(([error]) => Promise.reject(error));
    return { result: await Promise.race([work(), failed]), commits };
  } finally {
    await worker.terminate();
  }
}
