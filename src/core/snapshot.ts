import type { AnyMachineSnapshot, AnyStateNode, StateValue } from "xstate";
import type { Approval } from "./approval.ts";
import type { Parting } from "./call-control.ts";
import type { Consent } from "./consent.ts";
import type { Flow } from "./flow.ts";
import type { Ending, Opening, Parent } from "./input.ts";
import type { Past } from "./invariant.ts";
import { copyOf, type Json, type JsonObject } from "./json.ts";
import type { Language, Locale } from "./language.ts";
import type { SagaProgress } from "./saga.ts";
import { dottedName, isLeaf } from "./state-nodes.ts";

export interface OpenEffect {
  name: string;
  invokeId: string;
  input: Json;
  correlationId: string;
  /** The digests of the consents that it spent. */
  consent?: string[];
  /** When its present attempt begins. */
  dueAt?: number;
  attempt?: number;
  /** An earlier attempt may have happened, so a plain failure of a later one proves nothing. */
  doubtful?: boolean;
  /** Its state has been left. It is still seen through, but the machine is not told how it ends. */
  detached?: boolean;
  saga?: SagaProgress;
  /** It is a run of its own, with no attempts and no time limit. */
  child?: true;
}

export function attemptOf({ attempt = 1 }: OpenEffect): number {
  return attempt;
}

export interface OpenTimer {
  /** XState's id for it, by which it is cancelled. */
  id: string | null;
  event: JsonObject;
  dueAt: number;
  correlationId: string;
}

/**
 * - `done`: the machine reached a final state.
 * - `abandoned`: the caller left first, or there was none, and nothing more can happen.
 * - `parked`: a fact could not be applied, so a person must look at the run.
 */
export type RunStatus = "active" | "done" | "abandoned" | "parked";

/** All that is known of a run between two steps. It is plain JSON, and stored as it is, so a new field is optional. */
export interface Snapshot {
  status: RunStatus;
  value: StateValue;
  context: JsonObject;
  history: Record<string, string[]>;
  /** Goes up each time the caller is asked something anew. */
  turn: number;
  /** `outlived`: the caller has gone, and the flow chose to go on without them. `none`: it has no calls. */
  caller: "present" | "gone" | "outlived" | "none";
  /** How many effects and timers have been opened, which makes each key unique. */
  opened: number;
  effects: Record<string, OpenEffect>;
  timers: Record<string, OpenTimer>;
  opening?: Opening;
  /** Set once the call has changed its language. */
  locale?: Locale;
  /** The latest proof that a required text has played. It counts for that turn alone. */
  heard?: { turn: number; startedAt: number; endedAt: number };
  consents?: Consent[];
  parting?: Parting;
  /** The states in which an action has been taken, and how often the caller may still start over. */
  answered?: string[];
  restartsLeft?: number;
  /** Goes up each time that a new stream takes the call, whose own number is `serial`. */
  epoch?: number;
  serial?: number;
  /** Set while the call has no stream. If none has come by then, the call is over. */
  graceEndsAt?: number;
  approval?: Approval;
  /** How a run with no call has ended. */
  result?: Ending;
  parent?: Parent;
  past?: Past;
  /** Whom the caller has been verified as, the latest last. */
  identities?: string[];
  /** Set in a fork whose effects are off: how each request ended in the run that was forked. */
  recorded?: Record<string, Ending>;
  /** What was put aside when the run was parked. `ended` is the cause of a hang-up that the machine has not seen. */
  parked?: {
    status: RunStatus;
    effects: Record<string, OpenEffect>;
    timers: Record<string, OpenTimer>;
    ended?: string;
  };
}

export function languageOf(flow: Flow, { locale }: Pick<Snapshot, "locale">): Language {
  return (locale && flow.languages.get(locale)) ?? flow.language;
}

export function epochOf({ epoch = 0 }: Snapshot): number {
  return epoch;
}

/** The dotted names in a state value, for when its machine is not at hand. */
export function leavesOf(value: StateValue | undefined): string[] {
  if (typeof value === "string") return [value];
  return Object.entries(value ?? {}).flatMap(([key, child]) => {
    const below = leavesOf(child);
    return below.length > 0 ? below.map((name) => `${key}.${name}`) : [key];
  });
}

/** All of an XState snapshot that follows from the state's value alone. */
const resolved = new WeakMap<readonly AnyStateNode[], AnyMachineSnapshot>();

export function restore(flow: Flow, snapshot: Snapshot): AnyMachineSnapshot {
  const { machine } = flow;
  const nodes = activeNodes(flow, snapshot);
  const known = resolved.get(nodes);
  const state = known ?? machine.resolveState({ value: snapshot.value, context: {} });
  if (!known) resolved.set(nodes, state);
  const history = Object.entries(snapshot.history).map(([id, ids]) => [
    id,
    ids.map((node) => machine.getStateNodeById(node)),
  ]);
  return {
    ...state,
    // A copy, so that a guard or assign() that writes to its context cannot change the stored one.
    context: copyOf(snapshot.context),
    historyValue: Object.fromEntries(history),
  };
}

const nodesByValue = new WeakMap<Flow, Map<string, readonly AnyStateNode[]>>();

/** Parents before their children, and regions in the order of their definition. One state always gives the same list. */
export function activeNodes(flow: Flow, { value }: Snapshot): readonly AnyStateNode[] {
  const known = nodesByValue.get(flow) ?? new Map<string, AnyStateNode[]>();
  const key = JSON.stringify(value);
  const found = known.get(key);
  if (found) return found;
  const nodes = nodesIn(flow, value);
  nodesByValue.set(flow, known.set(key, nodes));
  return nodes;
}

function nodesIn(flow: Flow, value: StateValue): AnyStateNode[] {
  const walk = (node: AnyStateNode, at: StateValue | undefined): AnyStateNode[] => [
    node,
    ...Object.entries(node.states).flatMap(([key, child]) => {
      if (typeof at === "string") return at === key ? [child] : [];
      return at && Object.hasOwn(at, key) ? walk(child, at[key]) : [];
    }),
  ];
  return walk(flow.machine.root, value);
}

/** "transfer.confirming", or one such name for each parallel region, joined by commas. */
export function stateName(flow: Flow, snapshot: Snapshot): string {
  return activeNodes(flow, snapshot).filter(isLeaf).map(dottedName).join(",");
}
