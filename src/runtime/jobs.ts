import type { Flow } from "../core/flow.ts";
import { requestDigest } from "../core/fork.ts";
import type { Fact } from "../core/input.ts";
import { titleOf, workOf } from "../core/saga.ts";
import { attemptOf, type OpenEffect, type OpenTimer, type Snapshot } from "../core/snapshot.ts";
import type { Cancel } from "../host/clock.ts";
import { type AttemptResult, attempt } from "./attempt.ts";
import { modelAccount } from "./model-account.ts";
import { withRun } from "./own-run.ts";
import { factAfter } from "./retry.ts";
import type { Draft, Run } from "./run.ts";
import type { Secrets } from "./secrets.ts";
import type { RunServices } from "./writer.ts";

/** Whatever is due later is left to its job, so that a run which waits for days takes no memory. */
export const HORIZON_MS = 60 * 60_000;

export interface JobsOptions extends Pick<RunServices, "db" | "clock" | "log" | "models" | "watcher"> {
  runId: string;
  run: Run;
  flow: Flow;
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

interface OwnAttempt {
  key: string;
  open: OpenEffect;
  /** The step that opened it. */
  seq: number;
  /** `over`: it has ended or passed its time limit, and the journal is being told. */
  stage: "waiting" | "running" | "over";
  /** Of its pause, and then of its time limit. */
  cancel: Cancel;
  abort: AbortController;
}

/** Runs one run's effects and timers in this process, and reports what comes of them as inputs. */
export class Jobs {
  readonly #options: JobsOptions;
  readonly #timers = new Map<string, Cancel>();
  readonly #attempts = new Set<OwnAttempt>();

  constructor(options: JobsOptions) {
    this.#options = options;
  }

  get idle(): boolean {
    return this.#timers.size + this.#attempts.size === 0;
  }

  /** Whether the effect's present attempt is this process's, and has not yet been journalled. */
  isRunning(key: string, open: OpenEffect): boolean {
    return [...this.#attempts].some((own) => own.key === key && attemptOf(own.open) === attemptOf(open));
  }

  /** Stops whatever the snapshot no longer lists, and sets its timers. Any node may, as each fires once. */
  follow({ effects, timers }: Pick<Snapshot, "effects" | "timers">): void {
    const { clock, report } = this.#options;
    for (const own of this.#attempts) {
      const listed = effects[own.key];
      // An attempt that has been overtaken while it runs goes on, as it may yet succeed.
      if (listed && (own.stage === "running" || attemptOf(listed) === attemptOf(own.open))) continue;
      this.#attempts.delete(own);
      own.cancel();
      // A result closes the effect too, and that is no reason to abort what it has left running.
      if (own.stage === "running") own.abort.abort();
    }
    for (const [key, cancel] of this.#timers) {
      if (key in timers) continue;
      this.#timers.delete(key);
      cancel();
    }
    for (const [key, timer] of Object.entries(timers)) {
      const ms = timer.dueAt - clock.now();
      if (this.#timers.has(key) || ms > HORIZON_MS) continue;
      this.#timers.set(
        key,
        clock.after(ms, () => void report(timerFact(key, timer))),
      );
    }
  }

  /** Only for the node that stored the step which opened this attempt. */
  start(key: string, open: OpenEffect, seq: number): void {
    const { clock, track } = this.#options;
    const own: OwnAttempt = { key, open, seq, stage: "waiting", cancel() {}, abort: new AbortController() };
    const run = (): void => track(this.#run(own).finally(() => this.#attempts.delete(own)));
    const ms = (open.dueAt ?? 0) - clock.now();
    this.#attempts.add(own);
    if (ms > 0) own.cancel = clock.after(ms, run);
    else run();
  }

  stopAll(): void {
    this.follow({ effects: {}, timers: {} });
  }

  async #run(own: OwnAttempt): Promise<void> {
    const { runId, run, flow, clock, snapshot, watcher } = this.#options;
    const { key, open, abort } = own;
    const { recorded } = snapshot();
    if (recorded) return this.#tell(own, fromRecord(recorded, open));
    const work = workOf(flow, open);
    if (!work)
      return this.#tell(own, { status: "unknown", why: `The flow lacks ${titleOf(open)}.`, final: true });

    let timedOut: Promise<void> | undefined;
    const since = clock.now();
    own.stage = "running";
    own.cancel = clock.after(work.effect.timeoutMs, () => {
      watcher?.attempted(run, { open, since, status: "unknown" });
      timedOut = this.#tell(own, {
        status: "unknown",
        why: `It took more than ${work.effect.timeoutMs} ms.`,
      });
      abort.abort();
    });
    const result = await attempt({
      ...this.#options,
      ...work,
      key,
      open,
      now: since,
      signal: abort.signal,
      account:
        work.effect.asks &&
        withRun(run, modelAccount({ runId, flow, snapshot: snapshot(), ...own }, this.#options)),
    });
    own.cancel();
    if (!timedOut) watcher?.attempted(run, { open, since, status: result.status });
    if (result.status === "done" || !timedOut) await this.#tell(own, result);
    await timedOut;
  }

  /** Even a result that is late is journalled. That write also shows this process what others have done since. */
  #tell(own: OwnAttempt, result: AttemptResult): Promise<void> {
    const { flow, clock, snapshot, report } = this.#options;
    own.stage = "over";
    return report(factAfter(result, { flow, snapshot: snapshot(), ...own, now: clock.now() }));
  }
}

/** In a fork with effects off, an effect ends as the same request did in the run that was forked. */
function fromRecord(recorded: NonNullable<Snapshot["recorded"]>, open: OpenEffect): AttemptResult {
  const found = recorded[requestDigest(open)];
  if (found) return found.status === "done" ? found : { ...found, certain: true, passing: false };
  return { status: "unknown", why: "Effects are off in this fork, and it has no such result.", final: true };
}
