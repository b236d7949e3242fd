import { assign } from "xstate";
import { FlowError } from "../../core/errors.ts";

/** To a flow's types, a piece's state is only the names of its children, which invariants and targets may use. */
export type PieceState<TInitial extends string, TChild extends string> = {
  initial: TInitial;
  states: Record<TInitial | TChild, Record<never, never>>;
};

export interface Step<TEvent = unknown> {
  context: Record<string, unknown>;
  event: TEvent;
}

/** An `assign` for a piece, whose fields have names that XState's types cannot follow. */
export function update<TEvent>(changes: (step: Step<TEvent>) => Record<string, unknown>): unknown {
  return assign((step) => changes(step as never));
}

export const DAY_MS = 24 * 60 * 60_000;

export function requireName(what: string, name: string): void {
  if (typeof name !== "string" || !/^[a-z][a-zA-Z0-9]{0,49}$/.test(name))
    throw new FlowError(`${what} must be named with letters and digits, as in "myName".`);
}

export function requireCount(what: string, count: number): void {
  if (!Number.isInteger(count) || count < 1) throw new FlowError(`${what} must be a whole number from 1.`);
}
