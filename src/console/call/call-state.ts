import type { CatalogFlow } from "../../api/catalog.ts";
import type { EventOf, PageEvent } from "./page-event.ts";

/** Of each list. The run's timeline has every step. */
const KEPT = 300;

export type Activity = EventOf<"activity">["activity"] | "ready" | "asking" | "ended";

export type Numbered<T> = T & { id: number };

export type Turn = Numbered<EventOf<"transcript">> & { delay?: EventOf<"delay"> | undefined };

export interface Dialled {
  /** As it was when the call began, which a reload of its file does not change. */
  flow: CatalogFlow;
  /** `effects`: they are real. */
  fork?: { runId: string; seq: number; effects: boolean } | undefined;
  record: boolean;
}

/** All that the page shows of one call. */
export interface CallState {
  dialled?: Dialled;
  activity: Activity;
  runId?: string;
  /** Set once the fork exists, whether or not a call then reaches it. */
  forkId?: string;
  microphone: "asked_for" | "on" | "off";
  muted: boolean;
  problem?: string | undefined;
  voice?: { name: string; problem?: string | undefined; again: boolean };
  view?: EventOf<"state">;
  step?: EventOf<"step">;
  path: Numbered<{ state: string }>[];
  trodden: string[];
  turns: Turn[];
  tools: Numbered<EventOf<"tool">>[];
  verdicts: { accepted: number; refused: number };
  briefings: Numbered<EventOf<"briefing">>[];
  delays: number[];
  ending?: string;
  lastId: number;
  /** The turn after which the caller last began to speak. Their words can arrive after the reply to them. */
  spokeAfter?: number | undefined;
  /** A delay is known at the first sound, which can come before or after that turn's words. */
  unplaced?: EventOf<"delay"> | undefined;
}

export const NO_CALL: CallState = {
  activity: "ready",
  microphone: "off",
  muted: false,
  path: [],
  trodden: [],
  turns: [],
  tools: [],
  verdicts: { accepted: 0, refused: 0 },
  briefings: [],
  delays: [],
  lastId: 0,
};

export function isUp({ activity }: CallState): boolean {
  return activity !== "ready" && activity !== "ended";
}

export function isAnswered(call: CallState): boolean {
  return isUp(call) && call.runId !== undefined;
}

function added<T>(list: T[], ...items: T[]): T[] {
  return [...list, ...items].slice(-KEPT);
}

function withTurn(call: CallState, event: EventOf<"transcript">): CallState {
  const lastId = call.lastId + 1;
  if (event.from === "agent") {
    const turns = added(call.turns, { ...event, id: lastId, delay: call.unplaced });
    return { ...call, lastId, turns, unplaced: undefined };
  }
  const turn = { ...event, id: lastId };
  const at = event.via === "speech" ? call.turns.findIndex(({ id }) => id === call.spokeAfter) : -1;
  const turns = at < 0 ? added(call.turns, turn) : call.turns.toSpliced(at + 1, 0, turn).slice(-KEPT);
  return { ...call, lastId, turns, spokeAfter: lastId };
}

function withDelay(call: CallState, delay: EventOf<"delay">): CallState {
  const delays = added(call.delays, delay.ms);
  const at = call.turns.findIndex(({ id }) => id === call.spokeAfter);
  const answer = call.turns.slice(at + 1).findLast(({ from }) => from === "agent");
  if (!answer || answer.delay) return { ...call, delays, unplaced: delay };
  return { ...call, delays, turns: call.turns.map((turn) => (turn === answer ? { ...turn, delay } : turn)) };
}

function withStep(call: CallState, step: EventOf<"step">): CallState {
  const active = step.state.split(",");
  const entered = step.entered.length > 0 || call.step ? step.entered : active;
  // The regions of a parallel state are entered together.
  const together = entered.length > 1 && entered.every((it) => active.includes(it));
  const names = together ? [entered.join()] : entered;
  return {
    ...call,
    step,
    lastId: call.lastId + names.length,
    path: added(call.path, ...names.map((state, index) => ({ state, id: call.lastId + index + 1 }))),
    trodden: [...new Set([...call.trodden, ...step.taken])],
  };
}

function withMicrophone(call: CallState, { status }: EventOf<"microphone">): CallState {
  const rest = call.activity === "asking" ? "connecting" : call.activity;
  const blocked = status.is === "off" && status.problem;
  return {
    ...call,
    microphone: status.is,
    muted: false,
    activity: status.is === "asked_for" ? "asking" : rest,
    problem: blocked ? `${blocked} The keypad and typing work without it.` : call.problem,
  };
}

export function afterEvent(call: CallState, event: Exclude<PageEvent, { type: "level" }>): CallState {
  const id = call.lastId + 1;
  switch (event.type) {
    case "started":
      return { ...call, runId: event.runId };
    case "activity": {
      const { activity } = event;
      if (activity !== "hearing") return { ...call, activity };
      return { ...call, activity, spokeAfter: call.turns.at(-1)?.id, unplaced: undefined };
    }
    case "voice":
      return { ...call, voice: { ...event, again: event.name === call.voice?.name } };
    case "state":
      return { ...call, view: event };
    case "step":
      return withStep(call, event);
    case "transcript":
      return withTurn(call, event);
    case "delay":
      return withDelay(call, event);
    case "tool": {
      const verdict = event.accepted ? "accepted" : "refused";
      const verdicts = { ...call.verdicts, [verdict]: call.verdicts[verdict] + 1 };
      return { ...call, lastId: id, verdicts, tools: added(call.tools, { ...event, id }) };
    }
    case "briefing": {
      const count = (call.briefings.at(-1)?.id ?? 0) + 1;
      return { ...call, briefings: added(call.briefings, { ...event, id: count }) };
    }
    case "microphone":
      return withMicrophone(call, event);
    case "muted":
      return { ...call, muted: event.muted };
    case "ended":
      return { ...call, activity: "ended", ending: event.cause };
    case "not_placed":
      return { ...call, activity: "ready", problem: event.problem };
    // A newer server may send more.
    default:
      return call;
  }
}
