import type { AnyEventObject } from "xstate";
import { conclude, park, type StepResult, send, takes, without } from "./conclude.ts";
import { DeclinedError } from "./effect.ts";
import type { Flow } from "./flow.ts";
import type { Ending, InputOf } from "./input.ts";
import { refusal } from "./judge.ts";
import { afterStep, titleOf } from "./saga.ts";
import { attemptOf, type OpenEffect, type Snapshot } from "./snapshot.ts";
import { viewOf } from "./view.ts";

const SECRET_LOST = { type: "call.secret_lost" };

function eventOf({ invokeId: actorId }: OpenEffect, ending: Ending): AnyEventObject {
  if (ending.status === "done")
    return { type: `xstate.done.actor.${actorId}`, actorId, output: ending.output };
  const error = ending.cause === "declined" ? new DeclinedError(ending.error) : new Error(ending.error);
  return { type: `xstate.error.actor.${actorId}`, actorId, error };
}

/** Whether the flow would ask for a lost secret again, which says that its effect is safe to abandon. */
export function asksAgain(flow: Flow, snapshot: Snapshot): boolean {
  return takes(flow, snapshot, SECRET_LOST);
}

export function effectEnded(flow: Flow, snapshot: Snapshot, fact: InputOf<"effect">): StepResult | undefined {
  const open = snapshot.effects[fact.key];
  const { outcome } = fact;
  if (!open) return undefined;
  // Any attempt can show that the work is done, but only the latest that it is not.
  if (outcome.status !== "done" && (fact.attempt ?? attemptOf(open)) !== attemptOf(open)) return undefined;
  if (outcome.status === "unknown") {
    const hint = outcome.why ?? `${titleOf(open)} gave no usable result, and may have happened.`;
    return park(snapshot, refusal("outcome_unknown", hint));
  }

  const rest = { ...snapshot, effects: without(snapshot.effects, fact.key) };
  const found = afterStep(flow, open, outcome, fact.at);
  if ("next" in found || open.detached) {
    const effects = { ...rest.effects, ...("next" in found && found.next) };
    return conclude(flow, rest, { snapshot: { ...rest, effects }, entered: [], commands: [] }, fact);
  }
  const { ending } = found;
  const lost = ending.status === "failed" && ending.cause === "secret_lost" && asksAgain(flow, rest);
  const moved = send(flow, rest, lost ? SECRET_LOST : eventOf(open, ending), fact);
  const waitIsOver = viewOf(flow, snapshot).working && !viewOf(flow, moved.snapshot).working;
  return conclude(flow, rest, moved, fact, waitIsOver);
}

export function effectRetried(
  flow: Flow,
  snapshot: Snapshot,
  fact: InputOf<"retry">,
): StepResult | undefined {
  const { key, attempt, dueAt, doubtful } = fact;
  const open = snapshot.effects[key];
  if (!open || attempt !== attemptOf(open) + 1) return undefined;
  const effects = { ...snapshot.effects, [key]: { ...open, attempt, dueAt, ...(doubtful && { doubtful }) } };
  return conclude(flow, snapshot, { snapshot: { ...snapshot, effects }, entered: [], commands: [] }, fact);
}
