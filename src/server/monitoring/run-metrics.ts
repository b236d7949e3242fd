import { messageOf } from "../../core/errors.ts";
import { Queue } from "../../host/queue.ts";
import type { Run } from "../../runtime/run.ts";
import type { Provenance } from "../../runtime/watcher.ts";
import { enteredAt, transitionsUpTo } from "../../store/progress.ts";
import type { UsageRow } from "../../store/usage-store.ts";
import type { OwnStep } from "./follow-steps.ts";
import type { Instruments } from "./instruments.ts";
import { isRequest, isTransition } from "./step-names.ts";

const MAX_READS = 1_000;

export class RunMetrics {
  readonly #count: Instruments;
  /** One at a time, so that a node which takes over many calls keeps its connections for them. */
  readonly #reads = new Queue("The metrics' reader", MAX_READS);

  constructor(instruments: Instruments) {
    this.#count = instruments;
  }

  stepped(run: Run, { call }: Provenance, step: OwnStep): void {
    const count = this.#count;
    const { entry, event, failure: reason, ending, parks } = step;
    const { input, verdict } = entry;
    const [flow, state] = [run.flow.name, entry.stateBefore ?? ""];
    if (input.kind === "start") count.runsStarted({ flow }, 1);
    if (input.kind === "start" && call) {
      const direction = input.opening?.call.direction ?? "inbound";
      count.callsStarted({ flow, carrier: call.carrier, direction }, 1);
    }
    if (input.kind === "hangup" && (verdict.accepted || reason))
      count.callsEnded({ flow, cause: input.cause }, 1);
    if (isTransition(entry)) count.transitions({ flow, state, event }, 1);
    if (reason) count.failures({ flow, state, event, reason }, 1);
    if (reason && isRequest(input)) count.refusals({ flow, source: input.source, reason }, 1);
    if (parks) count.runsParked({ flow }, 1);
    if (ending) count.runsEnded({ flow, status: ending }, 1);
    this.#observePast(run, step);
  }

  spent(flow: string, { state, model, inputTokens, cachedTokens, outputTokens, micros }: UsageRow): void {
    const labels = { flow, state, model };
    this.#count.inputTokens(labels, inputTokens);
    this.#count.cachedTokens(labels, cachedTokens);
    this.#count.outputTokens(labels, outputTokens);
    if (micros === null) this.#count.unpriced({ model }, 1);
    else this.#count.cost(labels, micros / 1e6);
  }

  /** What happened before this process had the run is read from the journal, with no step waiting for it. */
  #observePast(run: Run, { entry: { seq, input }, left, ending, transitions }: OwnStep): void {
    const { db, log, track } = run.services;
    const flow = run.flow.name;
    const observe = (
      known: number | undefined,
      read: () => Promise<number | undefined>,
      use: (value: number) => void,
    ): void => {
      if (known !== undefined) return void use(known);
      track(
        this.#reads.run(read).then(
          (found) => found !== undefined && use(found),
          (error: unknown) => log.debug({ error: messageOf(error) }, "A metric has missed a step."),
        ),
      );
    };
    for (const { state, since } of left)
      observe(
        since,
        () => enteredAt(db, run.id, state, seq),
        (at) => this.#count.timeInState({ flow, state }, (input.at - at) / 1000),
      );
    if (ending)
      observe(
        transitions,
        () => transitionsUpTo(db, run.id, seq),
        (total) => this.#count.transitionCount({ flow }, total),
      );
  }
}
