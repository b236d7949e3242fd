import type { Effect } from "./effect.ts";
import type { Saga } from "./saga.ts";

// With no caller, an action comes from a planner or from a command, and from nowhere else.

const BY_COMMAND = Symbol.for("ringfence.sentByCommand");

/** Marks an action that the command which runs the flow sends whenever it is offered. */
export function sentByCommand<T extends object>(action: T): T {
  return { ...action, [BY_COMMAND]: true };
}

export function isSentByCommand(action: object | undefined): boolean {
  return action !== undefined && BY_COMMAND in action;
}

export function isPlanner(effect: Effect | Saga | undefined): boolean {
  return effect !== undefined && partsOf(effect).some((it) => it.picks);
}

/** An effect itself, or each step and undoing of a saga. */
export function partsOf(effect: Effect | Saga): Effect[] {
  return "steps" in effect ? effect.steps.flatMap(({ run, undo }) => (undo ? [run, undo] : [run])) : [effect];
}
