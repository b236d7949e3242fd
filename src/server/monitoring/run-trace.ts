import type { Delay } from "../../call/turn-delay.ts";
import type { TurnWork, WatchedCall } from "../../call/watcher.ts";
import { attemptOf } from "../../core/snapshot.ts";
import { Recent } from "../../host/recent.ts";
import type { Run } from "../../runtime/run.ts";
import type { EndedAttempt, Provenance } from "../../runtime/watcher.ts";
import type { OwnStep } from "./follow-steps.ts";
import { newSpanId, rootOf, type Span, type SpanSink } from "./span.ts";

/** An effect or a timer may end some turns after the one that set it off. */
const REMEMBERED_TURNS = 16;

/** This process's spans of one run. Each goes under the turn that has its correlation id, or else the call or the run. */
export class RunTrace {
  readonly #run: Run;
  readonly #provenance: Provenance;
  readonly #sink: SpanSink;
  readonly #root: Pick<Span, "traceId" | "id">;
  readonly #turns = new Recent<string, Span>(REMEMBERED_TURNS);
  #call: Span | undefined;
  #turn: Span | undefined;

  constructor(run: Run, provenance: Provenance, sink: SpanSink) {
    this.#run = run;
    this.#provenance = provenance;
    this.#sink = sink;
    this.#root = rootOf(run.id);
  }

  callBegan({ carrier, callId, since, resumed }: WatchedCall): Span {
    this.#call = this.#span("call", this.#root.id, since, { carrier, call_id: callId, taken_over: resumed });
    return this.#call;
  }

  /** A call that comes back to this node may have begun again before its earlier part ends. */
  callEnded(call: Span, cause: string): void {
    this.#endTurn();
    if (this.#call === call) this.#call = undefined;
    const attributes = { ...call.attributes, cause };
    const failure = cause === "server_error" || cause === "run_parked" ? cause : undefined;
    this.#sink({ ...call, attributes, failure, until: this.#run.services.clock.now() });
  }

  /** Opens the turn, if it is new. It lasts to the end of the last work for it before the next. */
  turn({ correlationId, since }: TurnWork): Span | undefined {
    if (this.#call && !this.#turns.has(correlationId)) {
      this.#endTurn();
      const attributes = { correlation_id: correlationId, state: this.#run.view.state };
      this.#turn = this.#span("turn", this.#call.id, since, attributes);
      this.#turns.set(correlationId, this.#turn);
    }
    return this.#turns.get(correlationId);
  }

  answered(work: TurnWork, { ms, via, pauseMs }: Delay): void {
    const turn = this.turn(work);
    if (!turn) return;
    Object.assign(turn.attributes, { via, delay_ms: ms, pause_ms: pauseMs });
    turn.until = this.#run.services.clock.now();
  }

  work(name: string, { correlationId, since }: TurnWork, more: Span["attributes"], failure?: string): void {
    const turn = this.#turns.get(correlationId);
    const parent = turn ?? this.#call ?? this.#root;
    const span = this.#span(name, parent.id, since, { correlation_id: correlationId, ...more });
    if (turn) turn.until = span.until;
    this.#sink({ ...span, failure });
  }

  stepped({ entry, event, failure, ending, after }: OwnStep): void {
    const { seq, input, verdict, stateBefore, stateAfter } = entry;
    const attributes = {
      seq,
      kind: input.kind,
      source: input.source,
      event,
      verdict: verdict.accepted ? "accepted" : verdict.reason,
      state: stateBefore ?? undefined,
      state_after: stateAfter,
    };
    this.work("step", { correlationId: input.correlationId, since: input.at }, attributes, failure);
    if (!ending) return;
    const { startedAt, forkedFrom } = this.#provenance;
    const run = this.#span("run", undefined, startedAt.getTime(), {
      flow_version: this.#run.flow.version,
      status: ending,
      state: stateAfter,
      forked_from: forkedFrom ?? undefined,
      parent_run_id: after.parent?.runId,
    });
    this.#sink({ ...run, ...this.#root, link: after.parent && rootOf(after.parent.runId) });
  }

  attempted({ open, since, status }: EndedAttempt): void {
    const attributes = { effect: open.name, attempt: attemptOf(open), outcome: status };
    const failure = status === "done" ? undefined : status;
    this.work("effect", { correlationId: open.correlationId, since }, attributes, failure);
  }

  #endTurn(): void {
    if (this.#turn) this.#sink(this.#turn);
    this.#turn = undefined;
  }

  #span(name: string, parentId: string | undefined, since: number, more: Span["attributes"]): Span {
    const { id, flow, services } = this.#run;
    const attributes = { run_id: id, flow: flow.name, ...more };
    const { traceId } = this.#root;
    return { name, traceId, id: newSpanId(), parentId, since, until: services.clock.now(), attributes };
  }
}
