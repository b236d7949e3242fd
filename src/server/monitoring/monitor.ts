import type { CallWatcher, WatchedCall } from "../../call/watcher.ts";
import { messageOf } from "../../core/errors.ts";
import type { Log } from "../../host/log.ts";
import type { Run } from "../../runtime/run.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import type { RunWatcher } from "../../runtime/watcher.ts";
import type { Settings } from "../settings.ts";
import { callWatcher } from "./call-watcher.ts";
import { followSteps } from "./follow-steps.ts";
import { type Instruments, instrumentsIn } from "./instruments.ts";
import { sampleLag } from "./node-metrics.ts";
import { RunMetrics } from "./run-metrics.ts";
import { RunTrace } from "./run-trace.ts";
import { Series } from "./series.ts";

export interface Monitor {
  series: Series;
  count: Instruments;
  watchCall(call: WatchedCall): CallWatcher;
  /** Call it once the runtime has closed, so that the last steps' spans are sent. */
  close(): Promise<void>;
}

/** A fault in measuring must not undo a step that is stored, or end a call. */
function harmless(log: Log): <T extends object>(watcher: T) => T {
  let told = false;
  const guard =
    (method: (...args: unknown[]) => void) =>
    (...args: unknown[]): void => {
      try {
        method(...args);
      } catch (error) {
        if (!told) log.error({ error: messageOf(error) }, "A metric or a span was lost.");
        told = true;
      }
    };
  return <T extends object>(watcher: T) =>
    Object.fromEntries(Object.entries(watcher).map(([name, method]) => [name, guard(method)])) as T;
}

/** Measures each run that the runtime takes up from now on. */
export async function openMonitor(runtime: Runtime, { traces, voiceModel }: Settings): Promise<Monitor> {
  const { log, node } = runtime.services;
  const unusable = traces && "problem" in traces;
  if (unusable) log.error(traces, "Traces are off, because a setting cannot be used.");
  const otlp = traces && !unusable ? (await import("./otlp.ts")).openOtlp(traces, node, log) : undefined;
  const series = new Series((flow) => runtime.lists(flow));
  const count = instrumentsIn(series);
  const metrics = new RunMetrics(count);
  const runTraces = new WeakMap<Run, RunTrace>();
  const guarded = harmless(log);
  // Prometheus sees no increase in a series that begins at 1.
  for (const add of [count.voiceFailures, count.voiceFallbacks]) add({ voice: voiceModel }, 0);

  runtime.services.watcher = guarded<RunWatcher>({
    held(run, provenance) {
      const trace = otlp && new RunTrace(run, provenance, otlp.sink);
      if (trace) runTraces.set(run, trace);
      const follower = followSteps(run, (step) => {
        // A fork is an operator's trial, whose past has been counted already.
        if (!provenance.forkedFrom) metrics.stepped(run, provenance, step);
        trace?.stepped(step);
      });
      const { follow } = guarded({ follow: follower });
      run.subscribe((entry, own) => {
        const head = { seq: run.seq, snapshot: run.snapshot };
        // A caller is waiting on the step, but the spans that follow it need its own.
        if (trace) follow(entry, own, head);
        else setImmediate(follow, entry, own, head);
      });
    },
    committed: (ms) => count.commits({}, ms / 1000),
    attempted(run, attempt) {
      const labels = { flow: run.flow.name, effect: attempt.open.name, outcome: attempt.status };
      count.effects(labels, (run.services.clock.now() - attempt.since) / 1000);
      runTraces.get(run)?.attempted(attempt);
    },
    spent: (flow, row) => metrics.spent(flow, row),
  });
  const stopSampling = sampleLag(count);
  return {
    series,
    count,
    watchCall: (call) => guarded(callWatcher(call, count, runTraces.get(call.run))),
    async close() {
      stopSampling();
      await otlp?.close();
    },
  };
}
