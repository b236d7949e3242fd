import { initialTransition } from "xstate";
import { type Advance, advance, type Cause, type Command, voided } from "./advance.ts";
import { judgeDecision } from "./approval.ts";
import { conclude, park, type StepResult, send, unchanged } from "./conclude.ts";
import { ConsentError, coveredBy } from "./consent.ts";
import { messageOf } from "./errors.ts";
import { applyFact, callerGone } from "./facts.ts";
import type { Flow } from "./flow.ts";
import { type Input, NO_OPENING, type Opening, type Parent } from "./input.ts";
import { type ActionInput, judgeAction, judgeLookup, refusal } from "./judge.ts";
import { isRepair } from "./repair.ts";
import { repairByDefault } from "./repair-defaults.ts";
import { ringBack } from "./ring-back.ts";
import { epochOf, type Snapshot, stateName } from "./snapshot.ts";
import { unpark } from "./unpark.ts";
import { upgrade } from "./upgrade.ts";
import { viewOf } from "./view.ts";

export type { StepResult };

/** A run's first step. */
export function begin(
  flow: Flow,
  cause: Cause & { opening?: Opening; serial?: number; parent?: Parent },
): StepResult {
  const { opening = NO_OPENING, serial, parent } = cause;
  const blank: Snapshot = {
    status: "active",
    value: {},
    context: {},
    history: {},
    turn: 0,
    caller: flow.calls ? "present" : "none",
    opened: 0,
    effects: {},
    timers: {},
    opening,
    serial,
    ...(parent && { parent }),
  };
  const moved = advance(flow, blank, initialTransition(flow.machine, structuredClone(opening)), cause);
  return conclude(flow, blank, moved, cause, true);
}

/**
 * Applies one input. It is pure and never throws: the same snapshot and input always give the same
 * result, and a refused request gives back the very snapshot that it was passed.
 */
export function step(flow: Flow, snapshot: Snapshot, input: Input): StepResult {
  if (input.epoch !== undefined && input.epoch !== epochOf(snapshot))
    return unchanged(snapshot, refusal("superseded", "Another stream has taken this call over."));
  try {
    return ringBack(flow, snapshot, apply(flow, snapshot, input), input);
  } catch (thrown) {
    const verdict = refusal(
      thrown instanceof ConsentError ? "needs_consent" : "flow_error",
      messageOf(thrown),
    );
    if (REQUESTS.includes(input.kind)) return { ...unchanged(snapshot, verdict), thrown };
    const parked = { ...park(snapshot, verdict), thrown };
    if (input.kind !== "hangup") return parked;
    // If the machine were told again when an operator takes the run up, it would only throw again.
    return {
      ...parked,
      snapshot: { ...callerGone(parked.snapshot, input.cause), parked: parked.snapshot.parked },
    };
  }
}

const REQUESTS: readonly Input["kind"][] = ["action", "lookup", "decision", "unpark", "upgrade"];

function apply(flow: Flow, snapshot: Snapshot, input: Input): StepResult {
  switch (input.kind) {
    case "lookup":
      return unchanged(snapshot, judgeLookup(flow, snapshot, input));
    case "action":
      return applyAction(flow, snapshot, input);
    case "decision": {
      const judged = judgeDecision(flow, snapshot, input);
      if (!judged.accepted) return unchanged(snapshot, judged);
      // Even where the state stays, the next decision needs a new digest.
      const decided = { ...snapshot, approval: undefined };
      return conclude(flow, snapshot, send(flow, decided, judged.event, input), input);
    }
    case "unpark":
      return unpark(flow, snapshot, input);
    case "upgrade":
      return upgrade(flow, snapshot, input);
    default:
      return (
        applyFact(flow, snapshot, input) ??
        unchanged(snapshot, refusal("late", "Nothing was waiting for this any more."))
      );
  }
}

function applyAction(flow: Flow, snapshot: Snapshot, input: ActionInput): StepResult {
  const judged = judgeAction(flow, snapshot, input);
  if (!judged.accepted) return unchanged(snapshot, judged);
  if ("locale" in judged) {
    const changed = { ...snapshot, locale: judged.locale };
    return conclude(flow, snapshot, { snapshot: changed, entered: [], commands: [] }, input, true);
  }
  const before = noteAnswer(flow, snapshot, input);
  const moved =
    "event" in judged
      ? send(flow, before.snapshot, judged.event, input)
      : repairByDefault(flow, before.snapshot, judged.repair, input);
  if ("accepted" in moved) return unchanged(snapshot, moved);
  const commands = [...before.commands, ...moved.commands];
  const repeats = "repair" in judged && judged.repair === "call.repeat";
  // Values that are kept for later leave the question open: the same sentence may answer it, and its text stays heard.
  const addsOnly = flow.actions.get(input.action)?.gathers && moved.entered.length === 0;
  return conclude(flow, snapshot, { ...moved, commands }, input, !repeats && !addsOnly);
}

/** What an accepted action means apart from its transition: it grants consent, or withdraws it. */
function noteAnswer(
  flow: Flow,
  snapshot: Snapshot,
  { action, evidence }: ActionInput,
): Omit<Advance, "entered"> {
  const { consents = [], answered = [], heard } = snapshot;
  if (action === "call.cancel" || action === "call.start_over") {
    return { snapshot: { ...snapshot, consents: [] }, commands: consents.map(voided) };
  }
  if (isRepair(action)) return { snapshot, commands: [] };

  const noted = { ...snapshot, answered: [...new Set([...answered, stateName(flow, snapshot)])] };
  const { readBack } = viewOf(flow, snapshot);
  if (!flow.actions.get(action)?.consent || !readBack || !heard || !evidence) {
    return { snapshot: noted, commands: [] };
  }
  const { text, values, digest } = readBack;
  const consent = { action, digest, values, ...coveredBy(flow, action, snapshot.context) };
  const proof = { text, playedFrom: heard.startedAt, playedTo: heard.endedAt, evidence };
  const granted: Command = { kind: "grant_consent", ...consent, ...proof };
  const held = consent.effects.length > 0 ? [...consents, consent] : consents;
  return { snapshot: { ...noted, consents: held }, commands: [granted] };
}
