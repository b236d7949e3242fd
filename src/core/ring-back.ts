import { conclude, type StepResult, send, takes } from "./conclude.ts";
import type { Flow } from "./flow.ts";
import { type Input, RANG_BACK } from "./input.ts";
import type { Snapshot } from "./snapshot.ts";
import { allNodes } from "./state-nodes.ts";

export function takesRingBacks({ machine }: Flow): boolean {
  return allNodes(machine.root).some((node) => node.transitions.has(RANG_BACK));
}

/** Whom a step has shown the caller to be, in a flow that would want to know of their last call. */
export function newlyVerified(flow: Flow, before: Snapshot, after: Snapshot): string | undefined {
  const identity = after.identities?.at(-1);
  if (identity === before.identities?.at(-1) || after.caller !== "present") return undefined;
  return takesRingBacks(flow) ? identity : undefined;
}

/** Tells the machine of the caller's last call, in the very step that verified them and in no other. */
export function ringBack(flow: Flow, before: Snapshot, result: StepResult, input: Input): StepResult {
  if (!input.earlier || newlyVerified(flow, before, result.snapshot) !== input.earlier.identity)
    return result;
  const { runId, state, context, live = false } = input.earlier;
  const event = { type: RANG_BACK, runId, state, live, context: structuredClone(context) };
  if (!takes(flow, result.snapshot, event)) return result;
  const next = conclude(flow, result.snapshot, send(flow, result.snapshot, event, input), input);
  return {
    ...next,
    commands: [...result.commands, ...next.commands],
    entered: [...result.entered, ...next.entered],
    moves: [...(result.moves ?? []), ...(next.moves ?? [])],
  };
}
