import type { JournalEntry } from "../../core/entry.ts";
import type { Flow } from "../../core/flow.ts";
import type { Input } from "../../core/input.ts";
import { isBuiltIn } from "../../core/repair.ts";
import type { Snapshot } from "../../core/snapshot.ts";

/** In place of a name that the flow does not declare. A model made it up, and may have put a caller's words in it. */
export const UNDECLARED = "(undeclared)";

export function actionName(flow: Flow, name: unknown): string {
  return typeof name === "string" && (flow.actions.has(name) || isBuiltIn(name)) ? name : UNDECLARED;
}

export function toolName(flow: Flow, name: string): string {
  return flow.tools.has(name) || name === "take_action" || name === "get_current_state" ? name : UNDECLARED;
}

export function eventOf(flow: Flow, input: Input, before: Snapshot | undefined): string {
  switch (input.kind) {
    case "action":
      return actionName(flow, input.action);
    case "lookup":
      return toolName(flow, input.tool);
    case "effect":
    case "retry":
      return before?.effects[input.key]?.name ?? input.kind;
    default:
      return input.kind;
  }
}

export function isRequest({ kind }: Input): boolean {
  return kind === "action" || kind === "lookup" || kind === "decision";
}

/** A fact that comes late, or from a stream that has been replaced, is no failure. */
export function failureOf({ input, verdict }: JournalEntry): string | undefined {
  if (verdict.accepted)
    return input.kind === "effect" && input.outcome.status === "failed"
      ? (input.outcome.cause ?? "failed")
      : undefined;
  const { reason } = verdict;
  return isRequest(input) || reason === "flow_error" || reason === "outcome_unknown" ? reason : undefined;
}

/** `transitionsUpTo` asks the same of the database. */
export function isTransition({ stateBefore, stateAfter, entered }: JournalEntry): boolean {
  return stateBefore !== null && (entered.length > 0 || stateBefore !== stateAfter);
}
