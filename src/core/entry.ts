import type { Command } from "./advance.ts";
import { stateHash } from "./digest.ts";
import type { Flow } from "./flow.ts";
import type { Input, Verdict } from "./input.ts";
import { leavesOf, type Snapshot, stateName } from "./snapshot.ts";
import type { StepResult } from "./step.ts";

export interface JournalEntry {
  seq: number;
  input: Input;
  verdict: Verdict;
  stateBefore: string | null;
  stateAfter: string;
  entered: string[];
  commands: Command[];
  /** The `stateHash` after this step, and the process that stored it. Format 1 has neither. */
  hash?: string;
  node?: string;
}

export function entryFor(
  flow: Flow,
  seq: number,
  input: Input,
  before: Snapshot | null,
  { snapshot, verdict, entered, commands }: StepResult,
): JournalEntry {
  // The state before an upgrade is another machine's.
  const stateBefore =
    before && (input.kind === "upgrade" ? leavesOf(before.value).join(",") : stateName(flow, before));
  const stateAfter = stateName(flow, snapshot);
  return { seq, input, verdict, stateBefore, stateAfter, entered, commands, hash: stateHash(snapshot) };
}
