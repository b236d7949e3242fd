import { randomUUID } from "node:crypto";
import type { Queryable } from "../core/definition.ts";
import type { Ending } from "../core/input.ts";
import { RunGoneError } from "./errors.ts";
import type { Runtime } from "./runtime.ts";

export interface UnparkRequest {
  operator: string;
  /** How an effect ended, as the operator has found out. `key` is needed only when several were open. */
  settled?: { key: string | undefined; outcome: Ending };
}

/** `once` would answer a new attempt with the failure that it has stored, although the cause has been mended. */
async function forgetFailures(db: Queryable, runId: string, keys: string[]): Promise<void> {
  // As text, because a JSON operator fails on a document with \u0000 anywhere in it.
  await db.query(
    `delete from ringfence_effect_outcomes
     where run_id = $1 and key = any($2) and outcome::text like '{"status":"failed"%'
       and exists (select from ringfence_runs where id = $1 and status = 'parked')`,
    [runId, keys],
  );
}

/** Sets a parked run going again, or says why not. */
export async function unparkRun(
  runtime: Runtime,
  id: string,
  { operator, settled }: UnparkRequest,
): Promise<{ id: string } | { refused: string }> {
  // Looked at before it is taken in hand, which would upgrade it and set its timers.
  const stored = await runtime.store.load(id);
  if (!stored) throw new RunGoneError("There is no such run.");
  const { status, parked, caller, graceEndsAt } = stored.snapshot;
  if (status !== "parked") return { refused: `This run is ${status}, not parked.` };
  if (!parked)
    return {
      refused: "An earlier release parked this run, and kept no record of its open work. It cannot go on.",
    };
  if (caller === "present" && !(stored.forkedFrom && graceEndsAt !== undefined))
    return { refused: "The caller is still on the line. Try again when the call has ended." };

  const keys = Object.keys(parked.effects);
  // An outside system shows the idempotency key, which has the run's id before it.
  const key = settled?.key?.replace(`${id}:`, "") ?? (keys.length === 1 ? keys[0] : undefined);
  if (settled && key === undefined) {
    const several = `Several effects were open. Name one of ${keys.join(", ")}.`;
    return {
      refused: keys.length > 0 ? several : "No effect was open, so there is none to settle. Retry the run.",
    };
  }
  const { verdict } = await runtime.use(id, async (run) => {
    if (!settled) await forgetFailures(runtime.services.db, id, keys);
    return run.record({
      kind: "unpark",
      operator,
      ...(settled && key !== undefined && { settled: { key, outcome: settled.outcome } }),
      id: `unpark:${randomUUID()}`,
      source: "operator",
      reason: settled ? `${operator} said how ${key} ended.` : `${operator} asked for another try.`,
      correlationId: randomUUID(),
    });
  });
  if (verdict.accepted) return { id };
  if (verdict.reason !== "flow_error") return { refused: verdict.hint };
  const mend =
    settled?.outcome.status === "failed" ? " If the effect has no onError, mend the cause and retry." : "";
  return { refused: `The run stays parked, as its flow threw ${JSON.stringify(verdict.hint)}.${mend}` };
}
