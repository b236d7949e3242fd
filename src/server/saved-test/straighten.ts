import type { JournalEntry } from "../../core/entry.ts";
import type { Input } from "../../core/input.ts";

const FACTS_THAT_PARK: readonly Input["kind"][] = ["effect", "timer", "spoken", "transfer", "answered_by"];

function parks({ input, verdict }: JournalEntry): boolean {
  const reasons = ["flow_error", "needs_consent", "outcome_unknown"];
  return !verdict.accepted && reasons.includes(verdict.reason) && FACTS_THAT_PARK.includes(input.kind);
}

/**
 * A journal as it would be had the run never needed an operator to set it going again, as a scenario has
 * none. What they settled becomes the effect's own result, and a hang-up meanwhile comes after it.
 */
export function straighten(journal: readonly JournalEntry[]): JournalEntry[] {
  const straight: JournalEntry[] = [];
  let whileParked: JournalEntry[] = [];
  for (const entry of journal) {
    const { input, verdict } = entry;
    if (input.kind === "unpark") {
      if (!verdict.accepted) continue;
      if (input.settled) straight.push({ ...entry, input: { ...input, kind: "effect", ...input.settled } });
      straight.push(...whileParked.filter((it) => it.input.kind === "hangup"));
      whileParked = [];
    } else (whileParked.length > 0 || parks(entry) ? whileParked : straight).push(entry);
  }
  return [...straight, ...whileParked];
}
