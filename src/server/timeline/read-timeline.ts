import { setImmediate } from "node:timers/promises";
import type { Timeline } from "../../api/timeline.ts";
import { VersionError } from "../../runtime/errors.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { flowOfRun } from "../../runtime/versions.ts";
import type { RunRecord } from "../../store/run-source.ts";
import { usageByStep } from "../../store/usage-totals.ts";
import { timelineOf } from "./timeline.ts";

/** Live calls share the thread, and each has a frame of audio every 20 ms. */
const SLICE_MS = 2;

export async function readTimeline(runtime: Runtime, run: RunRecord): Promise<Timeline> {
  const flow = await flowOfRun(runtime, run).catch((error: unknown) =>
    error instanceof VersionError ? undefined : Promise.reject(error),
  );
  const work = timelineOf(run, flow, await usageByStep(runtime.services.db, run.id));
  for (;;) {
    const until = performance.now() + SLICE_MS;
    do {
      const next = work.next();
      if (next.done) return next.value;
    } while (performance.now() < until);
    await setImmediate();
  }
}
