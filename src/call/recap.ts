import type { JournalEntry } from "../runtime/run.ts";

/**
 * The steps whose words the caller may have missed, on a call that this process has not heard: those since
 * their last turn, or since the carrier last showed that something had played.
 */
export function unheardSteps(journal: readonly JournalEntry[]): JournalEntry[] {
  const lastTurn = journal.findLast(({ input }) => "params" in input && input.source !== "call");
  const turnBegan = journal.findIndex(({ input }) => input.correlationId === lastTurn?.input.correlationId);
  const played = journal.findLastIndex(
    ({ input, verdict }) => verdict.accepted && (input.kind === "heard" || input.kind === "spoken"),
  );
  return journal.slice(Math.max(0, turnBegan, played));
}
