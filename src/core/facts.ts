import type { AnyEventObject, AnyStateNode } from "xstate";
import { attached, streamLost } from "./attachment.ts";
import { conclude, type StepResult, send, takes, unchanged } from "./conclude.ts";
import { effectEnded, effectRetried } from "./effect-facts.ts";
import type { Flow } from "./flow.ts";
import { forked } from "./fork.ts";
import type { Envelope, Fact, InputOf } from "./input.ts";
import { refusal } from "./judge.ts";
import { activeNodes, languageOf, type Snapshot } from "./snapshot.ts";
import { isLeaf } from "./state-nodes.ts";
import { stopped } from "./stop.ts";
import { viewOf } from "./view.ts";

const ACCEPTED = { accepted: true } as const;

/** Gives nothing when nothing was waiting for the fact any more. */
export function applyFact(flow: Flow, snapshot: Snapshot, fact: Envelope & Fact): StepResult | undefined {
  switch (fact.kind) {
    case "start":
      return undefined;
    case "heard":
      return heard(flow, snapshot, fact);
    case "spoken": {
      const view = viewOf(flow, snapshot);
      if (fact.turn !== snapshot.turn || !view.awaitsSpoken) return undefined;
      if (view.readBack && !view.heard) {
        return unchanged(snapshot, refusal("not_heard", "The required text has not played to its end."));
      }
      return conclude(flow, snapshot, send(flow, snapshot, { type: "call.spoken" }, fact), fact);
    }
    case "timer": {
      const { [fact.key]: timer, ...timers } = snapshot.timers;
      const rest = { ...snapshot, timers };
      return timer && conclude(flow, rest, send(flow, rest, timer.event as AnyEventObject, fact), fact);
    }
    case "effect":
      return effectEnded(flow, snapshot, fact);
    case "retry":
      return effectRetried(flow, snapshot, fact);
    case "transfer":
      return transferEnded(flow, snapshot, fact);
    case "answered_by":
      return answeredBy(flow, snapshot, fact);
    case "hangup":
      return hungUp(flow, snapshot, fact);
    case "stop":
      return stopped(flow, snapshot);
    case "attach":
      return attached(snapshot, fact);
    case "fork":
      return forked(flow, snapshot, fact);
    case "lost":
      return streamLost(snapshot, fact);
  }
}

function heard(
  flow: Flow,
  snapshot: Snapshot,
  { turn, digest, played }: InputOf<"heard">,
): StepResult | undefined {
  const { readBack } = viewOf(flow, snapshot);
  if (turn !== snapshot.turn || digest !== readBack?.digest || snapshot.caller !== "present")
    return undefined;
  const [first, last] = [played[0], played.at(-1)];
  const squeezed = (text: string): string => text.replace(/\s/g, "");
  if (!first || !last || squeezed(played.map(({ text }) => text).join("")) !== squeezed(readBack.text)) {
    return unchanged(snapshot, refusal("not_heard", "What was played is not the whole required text."));
  }
  return unchanged(
    { ...snapshot, heard: { turn, startedAt: first.startedAt, endedAt: last.endedAt } },
    ACCEPTED,
  );
}

export function hungUp(flow: Flow, snapshot: Snapshot, fact: InputOf<"hangup">): StepResult | undefined {
  if (snapshot.caller !== "present") return undefined;
  if (snapshot.status !== "active") return unchanged(callerGone(snapshot, fact.cause), ACCEPTED);
  const event = { type: "call.ended", cause: fact.cause };
  const caller = takes(flow, snapshot, event) ? "outlived" : "gone";
  return conclude(
    flow,
    snapshot,
    send(flow, { ...callerGone(snapshot, fact.cause), caller }, event, fact),
    fact,
  );
}

/** The end of the call, with the machine not told. */
export function callerGone(snapshot: Snapshot, cause: string): Snapshot {
  const parked = snapshot.parked && { ...snapshot.parked, ended: cause };
  return { ...snapshot, caller: "gone", parting: undefined, graceEndsAt: undefined, parked };
}

function transferEnded(flow: Flow, snapshot: Snapshot, fact: InputOf<"transfer">): StepResult | undefined {
  const { parting } = snapshot;
  if (parting?.kind !== "transfer" || parting.key !== fact.key) return undefined;
  const rest = { ...snapshot, parting: undefined };
  const event = { type: `call.transfer.${fact.outcome}`, target: parting.target };
  if (takes(flow, snapshot, event))
    return conclude(flow, snapshot, send(flow, rest, event, fact), fact, true);
  if (fact.outcome === "answered" || fact.outcome === "caller_gone") return unchanged(rest, ACCEPTED);
  const sorry = { kind: "say", text: languageOf(flow, snapshot).lines.nobodyFree } as const;
  // A state that is only there to transfer would say "putting you through" again, and leave the caller there.
  const asks = (leaf: AnyStateNode): boolean =>
    [...leaf.transitions.keys()].some((it) => flow.actions.has(it));
  const stranded = !parting.aside && !activeNodes(flow, rest).filter(isLeaf).some(asks);
  const next: Snapshot = stranded
    ? { ...rest, parting: { kind: "hang_up", cause: "transfer_failed", aside: true } }
    : { ...rest, turn: rest.turn + 1 };
  return { ...unchanged(next, ACCEPTED), commands: [sorry, ...(next.parting ? [next.parting] : [])] };
}

function answeredBy(flow: Flow, snapshot: Snapshot, fact: InputOf<"answered_by">): StepResult | undefined {
  if (snapshot.caller !== "present") return undefined;
  if (fact.verdict !== "voicemail") return unchanged(snapshot, ACCEPTED);
  const event = { type: "call.voicemail" };
  // Whatever the recording's own words set off, a transfer or a goodbye, is dropped.
  const rest = { ...snapshot, parting: undefined };
  if (takes(flow, snapshot, event))
    return conclude(flow, snapshot, send(flow, rest, event, fact), fact, true);
  const parting = { kind: "hang_up", cause: "voicemail", aside: true } as const;
  return conclude(flow, snapshot, { snapshot: { ...snapshot, parting }, entered: [], commands: [] }, fact);
}
