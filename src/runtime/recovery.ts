import { randomUUID } from "node:crypto";
import { messageOf } from "../core/errors.ts";
import { epochOf } from "../core/snapshot.ts";
import { type Cancel, systemClock } from "../host/clock.ts";
import { type JobData, queueOf } from "../store/job-queue.ts";
import { joinChild, seeToChild, stopChild } from "./children.ts";
import { dueWork, HANG_UP, STOP } from "./due-work.ts";
import { RunGoneError, VersionError } from "./errors.ts";
import { timerFact } from "./jobs.ts";
import { factAfter } from "./retry.ts";
import { REPORT_MS, type Run } from "./run.ts";
import type { Runtime } from "./runtime.ts";
import { lostFact, recordEnd } from "./streams.ts";
import { resumeEffects } from "./takeover.ts";
import { type RemoteControl, seeToTransfer } from "./transfers.ts";

const SWEEP_MS = 10_000;
const SWEPT_AT_ONCE = 500;
/** How long a carrier that fails to hang up is asked again. */
const HANG_UP_FOR_MS = 10 * 60_000;

/** Takes up what no node is doing: effects and timers that are overdue, and calls whose node has died. */
export class Recovery {
  readonly #runtime: Runtime;
  readonly #remote: RemoteControl;
  readonly #sweepMore: () => Promise<void>;
  readonly #working = new Set<string>();
  /** Runs that had no node at the last sweep. One that is only slow to report has a sweep's time to do so. */
  #suspects = new Set<string>();
  #cancelSweep: Cancel = () => {};
  #stopped = false;

  constructor(runtime: Runtime, remote: RemoteControl, sweepMore: () => Promise<void>) {
    this.#runtime = runtime;
    this.#remote = remote;
    this.#sweepMore = sweepMore;
  }

  async start(): Promise<void> {
    for (const [name, versions] of this.#runtime.served) await this.serve(name, versions);
    this.#sweepSoon();
  }

  /** From now on it takes up the work of these versions of the flow, and of no others. One call at a time. */
  async serve(name: string, versions: readonly number[]): Promise<void> {
    const { served, services } = this.#runtime;
    const wanted = versions.map((version) => queueOf(name, version));
    for (const queue of (served.get(name) ?? []).map((version) => queueOf(name, version)))
      if (!wanted.includes(queue) && this.#working.delete(queue)) await services.queue.stopWork(queue);
    served.set(name, versions);
    for (const queue of wanted) {
      if (this.#stopped || this.#working.has(queue)) continue;
      await services.queue.work(queue, (job) => this.handle(job));
      this.#working.add(queue);
      if (this.#stopped) await services.queue.stopWork(queue);
    }
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    this.#cancelSweep();
    for (const queue of this.#working) await this.#runtime.services.queue.stopWork(queue);
  }

  /** Rejects if the job should come again. */
  async handle({ runId, name }: JobData): Promise<void> {
    try {
      if (name === HANG_UP) await this.#hangUp(runId);
      else if (name.startsWith(STOP)) await stopChild(this.#runtime, { runId, key: name.slice(STOP.length) });
      else await this.#runtime.use(runId, (run) => this.#takeUp(run, name));
    } catch (error) {
      if (error instanceof RunGoneError && !(error instanceof VersionError)) return;
      const level = error instanceof VersionError ? "error" : "warn";
      this.#runtime.services.log[level]({ runId, error: messageOf(error) }, "Overdue work must wait.");
      throw error;
    }
  }

  /** Starts the grace of each call whose node has gone quiet, so that its run ends if no stream comes. */
  async sweep(): Promise<void> {
    const { served, store, services } = this.#runtime;
    const alive = await services.queue.liveNodes();
    alive.delete(services.node);
    const suspects = new Set<string>();
    for (const [name, versions] of served) {
      const held = await store.heldOutside([...alive.keys()], name, [...versions]);
      for (const { id, holder } of held.filter((it) => !this.#runtime.holds(it.id)).slice(0, SWEPT_AT_ONCE)) {
        suspects.add(`${id} ${holder}`);
        if (this.#suspects.has(`${id} ${holder}`)) await this.#orphaned(id, holder, new Set(alive.keys()));
      }
    }
    this.#suspects = suspects;
    await this.#sweepMore();
  }

  async #orphaned(runId: string, holder: string, alive: ReadonlySet<string>): Promise<void> {
    const { store, services } = this.#runtime;
    await this.#runtime
      .use(runId, async (run) => {
        const epoch = epochOf(run.snapshot);
        if (!run.flow.calls) {
          if (await store.handOver(runId, holder, null)) await resumeEffects(run, alive);
        } else if ((await store.load(runId))?.holder === holder)
          await run.record(lostFact(epoch, "server", "The node that held the call has gone."));
      })
      .catch((error: unknown) =>
        services.log.error({ runId, error: messageOf(error) }, "A call has no node."),
      );
  }

  async #takeUp(run: Run, name: string): Promise<void> {
    const { flow, snapshot, services } = run;
    const work = dueWork(flow, snapshot).find((it) => it.name === name);
    if (!work) return;
    if (!("key" in work)) {
      if (work.kind === "grace") return this.#endCall(run);
      return snapshot.parent && joinChild(this.#runtime, snapshot.parent);
    }
    if (work.kind === "child") return seeToChild(this.#runtime, run, work.key);
    const timer = snapshot.timers[work.key];
    if (timer) await run.record(timerFact(work.key, timer));
    const open = snapshot.effects[work.key];
    if (!open) return;
    if (run.jobs.isRunning(work.key, open) && services.clock.now() < work.dueAt + REPORT_MS)
      throw new Error("This node is about to report the attempt itself.");
    const unknown = { status: "unknown", why: "No result came from the node that ran it." } as const;
    await run.record(
      factAfter(unknown, { flow, snapshot, key: work.key, open, now: services.clock.now(), atOnce: true }),
    );
  }

  async #endCall(run: Run): Promise<void> {
    const epoch = epochOf(run.snapshot);
    const call = (await run.services.store.load(run.id))?.call;
    if (call && (await seeToTransfer(run, call, this.#remote))) return;
    if (epochOf(run.snapshot) === epoch) await recordEnd(run, "stream_lost", randomUUID(), true);
  }

  async #hangUp(runId: string): Promise<void> {
    const { store, services } = this.#runtime;
    const stored = await store.load(runId);
    if (!stored?.call) return;
    await this.#remote.hangUp(stored.call).catch(async (error: unknown) => {
      const ended = (await store.journal(runId)).findLast(({ input }) => input.kind === "hangup");
      if (services.clock.now() < (ended?.input.at ?? 0) + HANG_UP_FOR_MS) throw error;
      services.log.error({ runId, error: messageOf(error) }, "Could not hang up.");
    });
  }

  // On the real clock, as the heartbeats and jobs that it goes with are.
  #sweepSoon(): void {
    const { log, track } = this.#runtime.services;
    if (this.#stopped) return;
    this.#cancelSweep = systemClock.after(SWEEP_MS, () =>
      track(
        this.sweep()
          .catch((error: unknown) => {
            // Other nodes' heartbeats stop too while the database is away.
            this.#suspects.clear();
            log.warn({ error: messageOf(error) }, "Could not look for calls that have no node.");
          })
          .finally(() => this.#sweepSoon()),
      ),
    );
  }
}
