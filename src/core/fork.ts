import { commandsBetween } from "./advance.ts";
import { approvalOf } from "./approval.ts";
import type { StepResult } from "./conclude.ts";
import { digestOf } from "./digest.ts";
import type { JournalEntry } from "./entry.ts";
import type { Flow } from "./flow.ts";
import type { Ending, InputOf } from "./input.ts";
import { attemptOf, type OpenEffect, type Snapshot } from "./snapshot.ts";

/** The same for two effects that are asked to do the same thing, in whichever run. */
export function requestDigest({ name, input, saga }: OpenEffect): string {
  return digestOf([name, input, saga?.step, saga?.failure !== undefined]);
}

/** How each request in a journal ended. Of two that were the same, a fork at step `seq` gets the next to end. */
export function recordedIn(entries: readonly JournalEntry[], seq: number): Record<string, Ending> {
  const requests = new Map<string, string>();
  const earlier: Record<string, Ending> = {};
  const later: Record<string, Ending> = {};
  for (const { seq: at, input, verdict, commands } of entries) {
    if (input.kind === "fork") Object.assign(earlier, input.recorded);
    // A result on which the flow threw is a result all the same, and may be what the fork is to look into.
    const result = input.kind === "effect" && (verdict.accepted || verdict.reason !== "late") && input;
    const ended = result || (input.kind === "unpark" && verdict.accepted && input.settled);
    const request = ended && requests.get(ended.key);
    if (request && ended.outcome.status !== "unknown") {
      if (at > seq) later[request] ??= ended.outcome;
      else earlier[request] = ended.outcome;
    }
    for (const it of commands) if (it.kind === "start_effect") requests.set(it.key, requestDigest(it));
  }
  return { ...earlier, ...later };
}

/** Makes a copy of a past step into a run of the present: timers keep the time that they had left. */
export function forked(flow: Flow, before: Snapshot, input: InputOf<"fork">): StepResult {
  const { at, shiftMs, graceMs, recorded } = input;
  // The parent waits for the run that was forked.
  const { parent: _, ...rest } = before;
  const moved: Snapshot = {
    ...rest,
    recorded,
    approval: undefined,
    graceEndsAt: before.caller === "present" ? at + graceMs : undefined,
    effects: Object.fromEntries(
      Object.entries(before.effects).map(([key, open]) => [
        key,
        { ...open, attempt: attemptOf(open) + 1, dueAt: at, doubtful: false },
      ]),
    ),
    timers: Object.fromEntries(
      Object.entries(before.timers).map(([key, open]) => [key, { ...open, dueAt: open.dueAt + shiftMs }]),
    ),
  };
  const snapshot = { ...moved, approval: approvalOf(flow, moved, [], input) };
  return { snapshot, verdict: { accepted: true }, commands: commandsBetween(before, snapshot), entered: [] };
}
