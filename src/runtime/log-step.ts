import type { JournalEntry } from "../core/entry.ts";
import type { Run } from "./run.ts";

export function logStep(run: Run, { seq, input, verdict, stateAfter }: JournalEntry): void {
  const { log } = run.services;
  const { status } = run.snapshot;
  const fields = { seq, correlationId: input.correlationId, kind: input.kind, state: stateAfter };
  const parked = status === "parked" && !verdict.accepted && verdict.reason !== "late";
  if (!verdict.accepted && (verdict.reason === "flow_error" || (parked && input.source !== "model"))) {
    const output = input.kind === "effect" && input.outcome.status === "done" ? input.outcome.output : null;
    const note = input.kind === "decision" ? input.note : null;
    log.error({ ...fields, status, error: run.loggable(verdict.hint, [output, note]) }, "A step failed.");
  } else if (input.kind === "effect" && input.outcome.status === "failed") {
    log.warn({ ...fields, effect: input.key, error: run.loggable(input.outcome.error) }, "An effect threw.");
  } else if (input.kind === "retry" && verdict.accepted) {
    const retry = { effect: input.key, attempt: input.attempt, error: run.loggable(input.reason) };
    log.warn({ ...fields, ...retry }, "An effect will be tried again.");
  } else {
    log.debug({ ...fields, verdict: verdict.accepted ? "accepted" : verdict.reason }, "Step.");
  }
}
