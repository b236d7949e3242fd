import { commandsBetween } from "./advance.ts";
import { approvalOf } from "./approval.ts";
import type { StepResult } from "./conclude.ts";
import { digestOf } from "./digest.ts";
import type { Flow } from "./flow.ts";
import type { InputOf } from "./input.ts";
import { attemptOf, type OpenEffect, type Snapshot } from "./snapshot.ts";

/** The same for two effects that are asked to do the same thing, in whichever run. */
export function requestDigest({ name, input, saga }: OpenEffect): string {
  return digestOf([name, input, saga?.step, saga?.failure !== undefined]);
}

/** Makes a copy of a past step into a run of the present: timers keep the time that they had left. */
export function forked(flow: Flow, before: Snapshot, input: InputOf<"fork">): StepResult {
  const { at, shiftMs, graceMs, recorded } = input;
  const moved: Snapshot = {
    ...before,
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
