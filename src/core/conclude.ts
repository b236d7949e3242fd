import { type AnyActorLogic, type AnyEventObject, type AnyStateNode, transition } from "xstate";
import { type Advance, advance, type Cause, type Command, commandsBetween, voided } from "./advance.ts";
import { approvalOf } from "./approval.ts";
import type { Flow } from "./flow.ts";
import { PASSING } from "./guide.ts";
import type { Verdict } from "./input.ts";
import { copyOf } from "./json.ts";
import type { Refusal } from "./judge.ts";
import { resultOf } from "./no-call.ts";
import { activeNodes, languageOf, restore, type Snapshot, stateName } from "./snapshot.ts";
import { dottedName, isLeaf, metaOf } from "./state-nodes.ts";
import { uphold } from "./uphold.ts";
import { carryView, viewOf } from "./view.ts";

export interface StepResult {
  snapshot: Snapshot;
  verdict: Verdict;
  commands: Command[];
  /** The innermost states that were entered, in order, passing ones included. */
  entered: string[];
  /** For tests and checks. The journal holds neither. */
  moves?: Advance[];
  thrown?: unknown;
}

export function send(flow: Flow, snapshot: Snapshot, event: AnyEventObject, cause: Cause): Advance {
  const { machine } = flow;
  const state = restore(flow, snapshot);
  // Given the machine itself, transition() would first work out its initial state, and throw that away.
  const logic: AnyActorLogic = {
    getInitialSnapshot: () => state,
    getPersistedSnapshot: () => state,
    transition: (from, sent, scope) => machine.transition(from, sent, scope),
  };
  return { ...advance(flow, snapshot, transition(logic, state, event), cause), event };
}

export function takes(flow: Flow, snapshot: Snapshot, event: AnyEventObject): boolean {
  return snapshot.status === "active" && restore(flow, snapshot).can(event);
}

export function without<T>(open: Record<string, T>, key: string): Record<string, T> {
  return Object.fromEntries(Object.entries(open).filter(([other]) => other !== key));
}

/** A write is seen through, although its state is gone, if it is part of a saga or a hang-up cut across it. */
function effectsAfter(before: Snapshot, after: Snapshot): Snapshot["effects"] {
  const hungUp = before.caller === "present" && after.caller !== "present";
  const kept = Object.entries(after.effects).filter(([, open]) => after.status !== "done" || open.detached);
  const left = Object.entries(before.effects).filter(
    ([key, open]) => (hungUp || open.saga) && !open.child && !kept.some(([other]) => other === key),
  );
  return Object.fromEntries([...kept, ...left.map(([key, open]) => [key, { ...open, detached: true }])]);
}

function identitiesAfter(flow: Flow, { identities, context }: Snapshot): Snapshot["identities"] {
  const found = flow.identity?.(copyOf(context));
  if (!found) return identities;
  return [...(identities ?? []).filter((it) => it !== String(found)), String(found)];
}

function addressesCaller(flow: Flow, node: AnyStateNode): boolean {
  const { say, prompt, instructions } = metaOf(node);
  const listens = [...node.transitions.keys()].some(
    (event) => flow.actions.has(event) || event === "call.spoken",
  );
  return listens || Boolean(say ?? prompt ?? instructions);
}

/** Settles what follows from an accepted input: the run's status, and whether the caller is asked anew. */
export function conclude(
  flow: Flow,
  before: Snapshot,
  moved: Advance,
  cause: Cause,
  newTurn = false,
): StepResult {
  let snapshot: Snapshot = {
    ...moved.snapshot,
    effects: effectsAfter(before, moved.snapshot),
    approval: approvalOf(flow, moved.snapshot, moved.entered, cause),
    identities: identitiesAfter(flow, moved.snapshot),
  };
  const past = uphold(flow, before, moved, snapshot);
  if (past) snapshot.past = past;
  // A request or a child goes on when its caller leaves, and so must its time limit.
  if (
    snapshot.caller === "gone" &&
    (snapshot.approval || Object.values(snapshot.effects).some((it) => it.child))
  )
    snapshot.caller = "outlived";
  if (snapshot.status === "done" || snapshot.caller === "gone") snapshot.timers = {};
  if (snapshot.status === "done" && !flow.calls) snapshot.result ??= resultOf(flow, snapshot);
  const waiting =
    snapshot.approval ||
    Object.keys({ ...snapshot.effects, ...snapshot.timers }).length > 0 ||
    (!flow.calls && viewOf(flow, { ...snapshot }).actions.length > 0);
  if (snapshot.status === "active" && snapshot.caller !== "present" && !waiting)
    snapshot.status = "abandoned";

  // Throws here, where the step can still be refused, if a text of the new state cannot be filled.
  const view = viewOf(flow, snapshot);
  // A parallel region that works in the background must not make the open question be asked again,
  // unless it has changed what is read back.
  const active = activeNodes(flow, snapshot);
  const asks =
    newTurn ||
    view.language !== languageOf(flow, before) ||
    (snapshot.status === "done" && (before.status !== "done" || moved.entered.length > 0)) ||
    moved.entered.some((node) => active.includes(node) && addressesCaller(flow, node)) ||
    view.readBack?.digest !== viewOf(flow, before).readBack?.digest;
  const commands = [...moved.commands];
  if (asks) {
    // Once a question is put again, only its new answer counts.
    const { consents = [] } = snapshot;
    const reopened = consents.filter(({ action }) => view.actions.some(({ name }) => name === action));
    commands.push(...reopened.map(voided));
    const earlier = snapshot;
    snapshot = {
      ...snapshot,
      turn: snapshot.turn + 1,
      consents: consents.filter((it) => !reopened.includes(it)),
    };
    // A flow that sends the caller back to a question may be counting wrong tries, which a fresh start would forget.
    if (snapshot.answered?.includes(stateName(flow, snapshot))) snapshot.restartsLeft = 0;
    carryView(flow, earlier, snapshot);
  }
  return {
    snapshot,
    verdict: { accepted: true },
    commands: [...commandsBetween(before, snapshot), ...commands],
    entered: moved.entered.filter((node) => isLeaf(node) && !node.tags.includes(PASSING)).map(dottedName),
    moves: [moved],
  };
}

export function unchanged(snapshot: Snapshot, verdict: Verdict): StepResult {
  return { snapshot, verdict, commands: [], entered: [] };
}

export function park(before: Snapshot, verdict: Refusal): StepResult {
  const { status, effects, timers, parked = { status, effects, timers } } = before;
  const closed = { effects: {}, timers: {}, parting: undefined, approval: undefined, parked };
  const snapshot: Snapshot = { ...before, ...closed, status: "parked", turn: before.turn + 1 };
  return { snapshot, verdict, commands: commandsBetween(before, snapshot), entered: [] };
}
