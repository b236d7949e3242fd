import { commandsBetween } from "./advance.ts";
import type { StepResult } from "./conclude.ts";
import type { Flow } from "./flow.ts";
import type { Ending } from "./input.ts";
import { workOf } from "./saga.ts";
import { leavesOf, type Snapshot } from "./snapshot.ts";

/** A write that is under way is seen through, as after a hang-up. */
function writesIn(flow: Flow, effects: Snapshot["effects"]): Snapshot["effects"] {
  const writes = Object.entries(effects).filter(
    ([, open]) => open.saga || !(open.child || workOf(flow, open)?.effect.readOnly),
  );
  return Object.fromEntries(writes.map(([key, open]) => [key, { ...open, detached: true }]));
}

/** Ends a run with no call where it stands, with the machine not told. One that is parked stays so. */
export function stopped(flow: Flow, before: Snapshot): StepResult | undefined {
  const { status, effects } = before.parked ?? before;
  if (before.caller !== "none" || status !== "active") return undefined;
  const left = { status: "abandoned", effects: writesIn(flow, effects), timers: {} } as const;
  const result = { status: "failed", error: "It was stopped." } as const;
  const snapshot: Snapshot = {
    ...before,
    ...(before.parked ? { parked: left } : left),
    approval: undefined,
    result,
  };
  return { snapshot, verdict: { accepted: true }, commands: commandsBetween(before, snapshot), entered: [] };
}

/** How a run with no call has ended. Nothing while it goes on, is parked, or still sees a write through. */
export function endingOf({ status, result, effects, value }: Snapshot): Ending | undefined {
  if (status === "active" || status === "parked" || Object.keys(effects).length > 0) return undefined;
  return result ?? { status: "failed", error: `Nothing more can happen in ${leavesOf(value).join(",")}.` };
}
