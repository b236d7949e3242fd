import type { JsonObject } from "./json.ts";

/** It gets the context as the step has left it, and the event that began the step. It must be pure. */
export type Condition<TContext = JsonObject> = (step: {
  context: TContext;
  event: { type: string } & Record<string, unknown>;
}) => boolean;

/**
 * A rule that holds at every step, of every run. `ringfence check` looks for a call that breaks it. In a live
 * call, a request that would break it is refused, and a fact that would break it parks the run.
 */
export type Invariant<
  TContext = JsonObject,
  TState extends string = string,
  TEvent extends string = string,
  TEffect extends string = string,
> = {
  /** The rule in your own words, for reports. */
  name?: string;
  /** The rule is judged only in those steps for which this is true. */
  when?: Condition<TContext>;
} /** No single step leads from that state to this one. */ & (
  | { never: TState; from: TState }
  /** Once a run has been in that state, it never enters this one. */
  | { never: TState; after: TState }
  /** When the event is taken in the state, the step ends in one of these. */
  | { in: TState; on: TEvent; leadsTo: readonly TState[] }
  /** While the run is in the state, these fields are set, or this is true. */
  | { in: TState; requires: readonly (keyof TContext & string)[] | Condition<TContext> }
  /** The effect starts only once each of these has been taken or entered. */
  | { effect: TEffect; needs: readonly (TEvent | TState)[] }
  /** The same, and anew for every start. */
  | { each: TEffect; needs: readonly (TEvent | TState)[] }
  /** The effect starts, the event is taken or the state is entered no more than once in a run. */
  | { atMostOnce: TEffect | TEvent | TState }
);

/** What the invariants remember of a run. A rule that is newer than the run asks nothing of its past. */
export interface Past {
  /** What an effect still needs, each as `[each ]effect needs name`. */
  owed: string[];
  /** Those names of `after` and `atMostOnce` that have come to pass. */
  seen: string[];
}

export function describeInvariant(rule: Invariant): string {
  if (rule.name) return rule.name;
  const when = rule.when ? ", when its condition holds" : "";
  if ("from" in rule) return `never from ${rule.from} to ${rule.never}${when}`;
  if ("after" in rule) return `never ${rule.never} after ${rule.after}${when}`;
  if ("leadsTo" in rule) return `${rule.on} in ${rule.in} leads only to ${rule.leadsTo.join(" or ")}${when}`;
  if ("atMostOnce" in rule) return `${rule.atMostOnce} at most once${when}`;
  if ("needs" in rule)
    return `${"each" in rule ? `each ${rule.each}` : rule.effect} needs ${rule.needs.join(", ")}${when}`;
  const required = typeof rule.requires === "function" ? "its condition" : rule.requires.join(", ");
  return `${rule.in} requires ${required}${when}`;
}
