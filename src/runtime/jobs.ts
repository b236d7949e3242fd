import type { Flow } from "../core/flow.ts";
import { requestDigest } from "../core/fork.ts";
import type { Fact } from "../core/input.ts";
import { titleOf, workOf } from "../core/saga.ts";
import { attemptOf, type OpenEffect, type OpenTimer, type Snapshot } from "../core/snapshot.ts";
import type { Cancel, Clock } from "../host/clock.ts";
import type { Database } from "../store/database.ts";
import { type AttemptResult, attempt } from "./attempt.ts";
import { factAfter } from "./retry.ts";
import type { Draft } from "./run.ts";
import type { Secrets } from "./secrets.ts";

/** Whatever is due later is left to its job, so that a run which waits for days takes no memory. */
export const HORIZON_MS = 60 * 60_000;

export interface JobsOptions {
  runId: string;
  flow: Flow;
  db: Database;
  clock: Clock;
  secrets: Secrets;
  snapshot(): Snapshot;
  report(fact: Draft<Fact>): Promise<void>;
  /** Told of each effect, so that a shutdown can wait for it. */
  track(work: Promise<unknown>): void;
}

export function timerFact(key: string, { correlationId }: OpenTimer): Draft<Fact> {
  return {
    kind: "timer",
    key,
    id: `timer:${key}`,
    source: "timer",
    reason: "Its delay passed.",
    correlationId,
  };
}

/** Runs one run's effects and timers in this process, and reports what comes of them as inputs. */
export class Jobs {
  readonly #options: JobsOptions;
  /** By key. An attempt that has been overtaken goes on, as it may yet succeed. */
  readonly #stops = new Map<string, Cancel[]>();
  readonly #running = new Set<string>();

  constructor(options: JobsOptions) {
    this.#options = options;
  }

  get idle(): boolean {
    return this.#stops.size === 0;
  }

  /** Whether the effect's present attempt is this process's, and has not yet been journalled. */
  isRunning(key: string, open: OpenEffect): boolean {
    return this.#running.has(`${key}#${attemptOf(open)}`);
  }

  /** Stops whatever the snapshot no longer lists, and sets its timers. Any node may, as each fires once. */
  follow({ effects, timers }: Snapshot): void {
    const { clock, report } = this.#options;
    for (const key of this.#stops.keys()) if (!(key in effects || key in timers)) this.#stop(key);
    for (const [key, timer] of Object.entries(timers)) {
      const ms = timer.dueAt - clock.now();
      if (this.#stops.has(key) || ms > HORIZON_MS) continue;
      this.#stops.set(key, [clock.after(ms, () => void report(timerFact(key, timer)))]);
    }
  }

  /** Only for the node that stored the step which opened this attempt. */
  start(key: string, open: OpenEffect): void {
    const { clock, track } = this.#options;
    const name = `${key}#${attemptOf(open)}`;
    const abort = new AbortController();
    const run = (): void => track(this.#run(key, open, abort).finally(() => this.#running.delete(name)));
    const ms = (open.dueAt ?? 0) - clock.now();
    const stops = [
      ...(this.#stops.get(key) ?? []),
      () => abort.abort(),
      () => void this.#running.delete(name),
    ];
    this.#running.add(name);
    this.#stops.set(key, ms > 0 ? [...stops, clock.after(ms, run)] : stops);
    if (ms <= 0) run();
  }

  stopAll(): void {
    for (const key of this.#stops.keys()) this.#stop(key);
  }

  #stop(key: string): void {
    for (const stop of this.#stops.get(key) ?? []) stop();
    this.#stops.delete(key);
  }

  async #run(key: string, open: OpenEffect, abort: AbortController): Promise<void> {
    const { flow, clock, snapshot, report } = this.#options;
    const tell = (result: AttemptResult): Promise<void> =>
      report(factAfter(result, { flow, snapshot: snapshot(), key, open, now: clock.now() }));
    const isLatest = (): boolean =>
      snapshot().effects[key]?.attempt === open.attempt && key in snapshot().effects;
    if (!isLatest()) return;
    const { recorded } = snapshot();
    if (recorded) return tell(fromRecord(recorded, open));
    const work = workOf(flow, open);
    if (!work) return tell({ status: "unknown", why: `The flow lacks ${titleOf(open)}.`, final: true });

    // A result closes the effect too, and that is no reason to abort what it has left running.
    const limit = new AbortController();
    const cancelLimit = clock.after(work.effect.timeoutMs, () => {
      if (isLatest()) void tell({ status: "unknown", why: `It took more than ${work.effect.timeoutMs} ms.` });
      limit.abort();
    });
    const pass = (): void => limit.abort();
    abort.signal.addEventListener("abort", pass);
    const result = await attempt({ ...this.#options, ...work, key, open, signal: limit.signal });
    abort.signal.removeEventListener("abort", pass);
    cancelLimit();
    if (result.status === "done" || (isLatest() && !limit.signal.aborted)) await tell(result);
    else if (result.status === "failed" && abort.signal.aborted)
      await tell({ ...result, certain: true, passing: false });
  }
}

/** In a fork with effects off, an effect ends as the same request did in the run that was forked. */
function fromRecord(recorded: NonNullable<Snapshot["recorded"]>, open: OpenEffect): AttemptResult {
  const found = recorded[requestDigest(open)];
  if (found) return found.status === "done" ? found : { ...found, certain: true, passing: false };
  return { status: "unknown", why: "Effects are off in this fork, and it has no such result.", final: true };
}
