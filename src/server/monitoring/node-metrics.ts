import { Counter, Gauge } from "@prometheus-io/client";
import type { Calls } from "../../call/calls.ts";
import { type Cancel, systemClock } from "../../host/clock.ts";
import { withDeadline } from "../../host/deadline.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { parkedByFlow } from "../../store/progress.ts";
import type { Instruments } from "./instruments.ts";
import { OTHER, type Series } from "./series.ts";

const LAG_EVERY_MS = 100;
const DATABASE_MS = 1_000;

/** On the real clock, as it is the process that is measured. */
export function sampleLag({ eventLoopLag }: Instruments): Cancel {
  let last = performance.now();
  const timer = setInterval(() => {
    const now = performance.now();
    eventLoopLag({}, (now - last - LAG_EVERY_MS) / 1000);
    last = now;
  }, LAG_EVERY_MS).unref();
  return () => clearInterval(timer);
}

export interface Node {
  runtime: Runtime;
  calls: Pick<Calls, "count" | "draining">;
  maxCalls: number;
}

/** Gives a function that sets the figures which are read at each scrape. It never rejects. */
export function nodeGauges(series: Series, { runtime, calls, maxCalls }: Node): () => Promise<void> {
  const gauge = (name: string, help: string, labelNames: string[] = []): Gauge<string> =>
    new Gauge({ ...series.described(name, help), labelNames });
  const live = gauge("live_calls", "Calls that take one of this node's slots.");
  const draining = gauge("draining", "1 while the node is stopping.");
  const up = gauge("database_up", "1 if the database answered this scrape within a second.");
  const parked = gauge("parked_runs", "Runs in the database that wait for a person.", ["flow"]);
  gauge("max_calls", "The setting MAX_CALLS.").set(maxCalls);
  const registers = [series.registry];
  const memory = new Gauge({ name: "process_resident_memory_bytes", help: "Resident memory.", registers });
  const cpu = new Counter({ name: "process_cpu_seconds_total", help: "User and system time.", registers });
  const db = runtime.services.db.reserved(DATABASE_MS);
  /** Scrapes share a query, so that a stalled database does not gather them. */
  let asking: ReturnType<typeof parkedByFlow> | undefined;

  return async () => {
    asking ??= parkedByFlow(db).finally(() => {
      asking = undefined;
    });
    const rows = await withDeadline(systemClock, DATABASE_MS, "The database", asking).catch(() => undefined);
    up.set(rows ? 1 : 0);
    parked.reset();
    for (const { flow, count } of rows ?? []) parked.inc({ flow: runtime.lists(flow) ? flow : OTHER }, count);
    live.set(calls.count);
    draining.set(calls.draining ? 1 : 0);
    memory.set(process.memoryUsage.rss());
    const { user, system } = process.cpuUsage();
    cpu.reset();
    cpu.inc((user + system) / 1e6);
  };
}
