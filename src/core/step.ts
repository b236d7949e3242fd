import { type AnyEventObject, type AnyStateNode, initialTransition, transition } from "xstate";
import { type Advance, advance, type Cause, type Command, commandsBetween } from "./advance.ts";
import { messageOf } from "./errors.ts";
import type { Flow } from "./flow.ts";
import type { Envelope, Fact, Input, Verdict } from "./input.ts";
import { judgeAction, judgeLookup, type Refusal, refusal } from "./judge.ts";
import { activeNodes, restore, type Snapshot } from "./snapshot.ts";
import { dottedName, isLeaf, metaOf } from "./state-nodes.ts";
import { viewOf } from "./view.ts";

export interface StepResult {
  snapshot: Snapshot;
  verdict: Verdict;
  commands: Command[];
  /** The innermost states that were entered, in order, passing ones included. */
  entered: string[];
}

const NOTHING_YET: Snapshot = {
  status: "active",
  value: {},
  context: {},
  history: {},
  turn: 0,
  caller: "present",
  opened: 0,
  effects: {},
  timers: {},
};

/** A run's first step. */
export function begin(flow: Flow, cause: Cause): StepResult {
  const moved = advance(flow, NOTHING_YET, initialTransition(flow.machine), cause);
  return conclude(flow, NOTHING_YET, moved, true);
}

/**
 * Applies one input. It is pure and never throws: the same snapshot and input always give the same
 * result, and a refused request gives back the very snapshot that it was passed.
 */
export function step(flow: Flow, snapshot: Snapshot, input: Input): StepResult {
  try {
    if (input.kind === "lookup") return unchanged(snapshot, judgeLookup(flow, snapshot, input));
    if (input.kind !== "action") return applyFact(flow, snapshot, input);
    const judged = judgeAction(flow, snapshot, input);
    if (!judged.accepted) return unchanged(snapshot, judged);
    return conclude(flow, snapshot, send(flow, snapshot, judged.event, input), true);
  } catch (error) {
    const verdict = refusal("flow_error", messageOf(error));
    return input.kind === "action" || input.kind === "lookup"
      ? unchanged(snapshot, verdict)
      : park(snapshot, verdict);
  }
}

function applyFact(flow: Flow, snapshot: Snapshot, fact: Envelope & Fact): StepResult {
  const late = unchanged(snapshot, refusal("late", "Nothing was waiting for this any more."));
  switch (fact.kind) {
    case "start":
      return late;
    case "spoken":
      if (fact.turn !== snapshot.turn || !viewOf(flow, snapshot).awaitsSpoken) return late;
      return conclude(flow, snapshot, send(flow, snapshot, { type: "call.spoken" }, fact));
    case "timer": {
      const { [fact.key]: timer, ...timers } = snapshot.timers;
      if (!timer) return late;
      const rest = { ...snapshot, timers };
      return conclude(flow, rest, send(flow, rest, timer.event as AnyEventObject, fact));
    }
    case "effect": {
      const { [fact.key]: open, ...effects } = snapshot.effects;
      if (!open) return late;
      const { outcome } = fact;
      if (outcome.status === "unknown") {
        return park(
          snapshot,
          refusal("outcome_unknown", `${open.name} gave no usable result, and may have happened.`),
        );
      }
      const actorId = open.invokeId;
      const event =
        outcome.status === "done"
          ? { type: `xstate.done.actor.${actorId}`, actorId, output: outcome.output }
          : { type: `xstate.error.actor.${actorId}`, actorId, error: new Error(outcome.error) };
      const rest = { ...snapshot, effects };
      const moved = send(flow, rest, event, fact);
      const waitIsOver = viewOf(flow, snapshot).working && !viewOf(flow, moved.snapshot).working;
      return conclude(flow, rest, moved, waitIsOver);
    }
    case "hangup": {
      if (snapshot.caller !== "present") return late;
      if (snapshot.status !== "active") return unchanged({ ...snapshot, caller: "gone" }, { accepted: true });
      const event = { type: "call.ended", cause: fact.cause };
      const caller = restore(flow, snapshot).can(event) ? "outlived" : "gone";
      return conclude(flow, snapshot, send(flow, { ...snapshot, caller }, event, fact));
    }
  }
}

function send(flow: Flow, snapshot: Snapshot, event: AnyEventObject, cause: Cause): Advance {
  return advance(flow, snapshot, transition(flow.machine, restore(flow, snapshot), event), cause);
}

function addressesCaller(flow: Flow, node: AnyStateNode): boolean {
  const { say, prompt, instructions } = metaOf(node);
  const listens = [...node.transitions.keys()].some(
    (event) => flow.actions.has(event) || event === "call.spoken",
  );
  return listens || Boolean(say ?? prompt ?? instructions);
}

function conclude(flow: Flow, before: Snapshot, moved: Advance, newTurn = false): StepResult {
  const snapshot = { ...moved.snapshot };
  if (snapshot.status === "done") snapshot.effects = {};
  if (snapshot.status === "done" || snapshot.caller === "gone") snapshot.timers = {};
  const waiting = Object.keys({ ...snapshot.effects, ...snapshot.timers }).length > 0;
  if (snapshot.status === "active" && snapshot.caller !== "present" && !waiting)
    snapshot.status = "abandoned";

  // A parallel region that works in the background must not make the open question be asked again.
  const active = activeNodes(flow, snapshot);
  const asks = moved.entered.some((node) => active.includes(node) && addressesCaller(flow, node));
  if (newTurn || asks || snapshot.status === "done") snapshot.turn += 1;
  // Throws here, where the step can still be refused, if a text of the new state cannot be filled.
  viewOf(flow, snapshot);

  return {
    snapshot,
    verdict: { accepted: true },
    commands: [
      ...commandsBetween(before, snapshot),
      ...moved.lines.map((text): Command => ({ kind: "say", text })),
    ],
    entered: moved.entered.filter(isLeaf).map(dottedName),
  };
}

function unchanged(snapshot: Snapshot, verdict: Verdict): StepResult {
  return { snapshot, verdict, commands: [], entered: [] };
}

function park(before: Snapshot, verdict: Refusal): StepResult {
  const snapshot: Snapshot = { ...before, status: "parked", turn: before.turn + 1, effects: {}, timers: {} };
  return { snapshot, verdict, commands: commandsBetween(before, snapshot), entered: [] };
}
