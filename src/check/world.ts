import type { Flow } from "../core/flow.ts";
import { EXPIRED } from "../core/forms/actions.ts";
import { type Opening, TRANSFER_OUTCOMES } from "../core/input.ts";
import type { JsonObject } from "../core/json.ts";
import { openingWith } from "../core/no-call.ts";
import type { OpenEffect, OpenTimer, Snapshot } from "../core/snapshot.ts";
import { allNodes } from "../core/state-nodes.ts";
import { parseParams } from "../core/values/params.ts";
import { combinations } from "../core/values/samples.ts";
import { holdsSecret } from "../core/values/secret.ts";
import type { View } from "../core/view.ts";
import { literalsFor } from "./literals.ts";
import { type Choices, failureOf, type Move, type Named, openEffects, openTimers, START } from "./moves.ts";
import { outcomesOf } from "./outcomes.ts";

export const CALLER = "+15555550142";
export const DIALLED = "+15555550100";
const ANOTHER_OPERATOR = { operator: "another", note: "A note." };

/** The causes that the call gives by itself. Any other follows a hang-up by the flow, which names it. */
const ANY_TIME = [
  "stream_lost",
  "silence",
  "time_limit",
  "cost_limit",
  "step_limit",
  "server_error",
  "server_stopped",
];
const UNANSWERED = ["busy", "no_answer", "failed"];

/** How a call can end besides the usual way, which is by the flow's own hang-up or else the caller's. */
export function otherEndings(
  { opening, parting }: Snapshot,
  view: View,
  { first, transferred }: { first: boolean; transferred: boolean },
): Move[] {
  const causes = [
    ...(parting?.kind === "hang_up" ? ["caller_hung_up"] : []),
    ...ANY_TIME,
    ...(view.readBack && !view.heard ? ["playback_unproven"] : []),
    ...(first && opening?.call.direction === "outbound" ? UNANSWERED : []),
    ...(transferred ? ["transferred"] : []),
  ];
  return causes.map((cause) => ({ kind: "hangUp", cause }));
}

export function openingOf(placed: JsonObject | undefined, from = CALLER, to = DIALLED): Opening {
  return { call: { from, to, direction: placed ? "outbound" : "inbound" }, input: placed ?? {} };
}

export interface Origin {
  opening: Opening;
  /** The inputs of a placed call, before they were parsed. */
  placed?: JsonObject;
  /** The same for a run with no call. */
  input?: JsonObject;
}

/** A call that comes in, and calls that are placed, if the flow could tell them apart. With no call, its inputs. */
export function originsOf(flow: Flow): Origin[] {
  const inbound = { opening: openingOf(undefined) };
  const literals = literalsFor(flow, "");
  const canTell =
    literals.texts.some((it) => it === "busy" || it === "no_answer") ||
    typeof flow.definition.context === "function" ||
    allNodes(flow.machine.root).some(({ transitions }) => transitions.has("call.voicemail"));
  if (flow.calls && !canTell) return [inbound];
  const setting = { language: flow.language, now: START };
  const started = combinations(flow.inputs, literals, setting).flatMap((raw): Origin[] => {
    const parsed = parseParams(flow.inputs, raw, setting);
    if (!parsed.ok) return [];
    const input = parsed.value as JsonObject;
    return [
      flow.calls ? { opening: openingOf(input), placed: raw } : { opening: openingWith(input), input: raw },
    ];
  });
  return flow.calls ? [inbound, ...started] : started;
}

/** An unknown outcome, or an undoing that fails, parks the run whatever the flow says, so neither is tried. */
function endings(flow: Flow, { name: effect, nth, open }: Named<OpenEffect>, most?: number): Move[] {
  const which = { effect, ...(nth > 0 && { nth }) };
  const declared = outcomesOf(flow, open, most);
  const done: Move[] = declared
    ? [...declared].map(([outcome, output]) => ({ kind: "finish", ...which, outcome, output }))
    : [{ kind: "finish", ...which, output: null }];
  if (open.saga?.failure) return done;
  const causes = [
    undefined,
    "declined",
    ...(holdsSecret(open.input) ? (["secret_lost"] as const) : []),
  ] as const;
  return [...done, ...causes.map((cause): Move => ({ kind: "fail", ...which, ...failureOf(cause) }))];
}

/** Time stands still in a search, so a timer's deadline is its length. A caller may take any time over a turn. */
function mayFire(timer: Named<OpenTimer>, all: readonly Named<OpenTimer>[]): boolean {
  const began = ({ key }: Named<OpenTimer>): number => Number.parseInt(key, 10);
  const isSooner = (other: Named<OpenTimer>): boolean =>
    other.name !== EXPIRED &&
    other.open.dueAt < timer.open.dueAt &&
    (began(other) < began(timer) || other.open.correlationId === timer.open.correlationId);
  return !all.some(isSooner);
}

/** What can happen to a run apart from its model, a voicemail and a hang-up. */
export function happenings(flow: Flow, snapshot: Snapshot, view: View, maxConfigurations?: number): Choices {
  const { caller, parting, approval, status } = snapshot;
  const usual = openEffects(snapshot).flatMap((it) => endings(flow, it, maxConfigurations));
  const detours: Move[] = [];
  const timers = openTimers(flow, snapshot);
  for (const { name, nth } of timers.filter((it) => mayFire(it, timers)))
    (name === EXPIRED ? detours : usual).push({ kind: "timeOut", timer: name, ...(nth > 0 && { nth }) });
  for (const decision of approval?.decisions ?? [])
    usual.push({ kind: "decide", decision }, { kind: "decide", decision, ...ANOTHER_OPERATOR });
  if (caller !== "present") return { usual, detours };
  if (status === "active" && ((view.readBack && !view.heard) || view.awaitsSpoken))
    usual.push({ kind: "listen" });
  if (parting?.kind === "transfer")
    for (const outcome of TRANSFER_OUTCOMES) usual.push({ kind: "transfer", outcome });
  return { usual, detours };
}
