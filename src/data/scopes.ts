import { actionOf } from "../core/forms/form.ts";
import type { Scope } from "./expression/restrict.ts";
import type { FlowData } from "./flow-shape.ts";

/** Stand for the events that a state's own parts are given. */
export const EFFECT_DONE = "xstate.done.actor";
export const EFFECT_FAILED = "xstate.error.actor";
export const TIMER = "xstate.after";

const BUILT_IN_PARAMS: [prefix: string, params: string[]][] = [
  [EFFECT_DONE, ["output"]],
  [EFFECT_FAILED, ["error"]],
  ["call.ended", ["cause"]],
  ["call.rang_back", ["runId", "state", "context", "live"]],
  ["call.transfer.", ["target"]],
  ["operator.", ["operator", "note"]],
];

export interface Scopes {
  fields: string[];
  /** What an expression can name, given the event. Without one, it could be any of the flow's. */
  on(event?: string): Scope;
}

export function scopesOf({ context, fromCall, actions = {}, forms, requests }: FlowData): Scopes {
  const fields = Object.keys({ ...context, ...fromCall, ...forms });
  const declared = new Map(Object.entries(actions).map(([name, it]) => [name, Object.keys(it.params ?? {})]));
  for (const [name, form] of Object.entries({ ...forms, ...requests }))
    declared.set(actionOf(name), Object.keys(form.fields));
  const ofAny = [...new Set([...declared.values(), ...BUILT_IN_PARAMS.map(([, it]) => it)].flat())];
  const paramsOf = (event: string): string[] =>
    declared.get(event) ??
    BUILT_IN_PARAMS.find(([prefix]) => event.startsWith(prefix))?.[1] ??
    // defineFlow reports an action that is not declared, which is the better thing to be told.
    (/^[A-Z]/.test(event) ? ofAny : []);
  return {
    fields,
    on: (event) => ({ context: fields, event: ["type", ...(event === undefined ? ofAny : paramsOf(event))] }),
  };
}
