import type { AnyStateNode, StateValue } from "xstate";
import { conclude, type StepResult, unchanged } from "./conclude.ts";
import { FlowError } from "./errors.ts";
import type { Flow } from "./flow.ts";
import type { InputOf } from "./input.ts";
import { type JsonObject, toExactJson } from "./json.ts";
import { refusal } from "./judge.ts";
import { titleOf, workOf } from "./saga.ts";
import { activeNodes, leavesOf, type OpenEffect, type OpenTimer, type Snapshot } from "./snapshot.ts";
import { allNodes, dottedName } from "./state-nodes.ts";

/** Where a run stands. `state` is a dotted name, or one for each parallel region, joined by commas. */
export interface Position<TContext = JsonObject> {
  state: string;
  context: TContext;
}

/** Carries a run of one version to the next. It must be pure, and what it leaves out stays as it was. */
export type Upgrade = (old: Position) => Partial<Position<object>> | undefined;

/** The versions whose runs this flow can take: its own, and each with an unbroken chain of upgrades. */
export function versionsTaken({ version, upgrades }: Flow): number[] {
  const versions = [version];
  for (let older = version - 1; upgrades.has(older); older--) versions.push(older);
  return versions;
}

export function carried(
  flow: Flow,
  from: number,
  { value, context }: Pick<Snapshot, "value" | "context">,
): Position {
  let position: Position = { state: leavesOf(value).join(","), context };
  for (let version = from; version < flow.version; version++) {
    const next = flow.upgrades.get(version)?.(structuredClone(position)) ?? {};
    position = {
      state: next.state ?? position.state,
      context: toExactJson(next.context ?? position.context, "context") as JsonObject,
    };
  }
  return position;
}

function stateValue({ machine }: Flow, state: string): StateValue {
  const names = allNodes(machine.root).map(dottedName);
  const tree: Record<string, object> = {};
  for (const name of state.split(",").map((it) => it.trim())) {
    if (!name || !names.includes(name)) throw new FlowError(`There is no state "${name}".`);
    let branch = tree;
    for (const key of name.split(".")) {
      branch[key] ??= {};
      branch = branch[key] as typeof tree;
    }
  }
  return machine.resolveState({ value: tree as StateValue, context: {} }).value;
}

function carriedEffects(
  flow: Flow,
  { effects }: Snapshot,
  nodes: AnyStateNode[],
): Record<string, OpenEffect> {
  const free = nodes.flatMap(({ invoke }) => invoke);
  const entries = Object.entries(effects).map(([key, open]): [string, OpenEffect] => {
    if (!workOf(flow, open)) throw new FlowError(`${titleOf(open)} is under way, and this version lacks it.`);
    if (open.detached) return [key, open];
    const same = free.findIndex(({ id, src }) => id === open.invokeId && src === open.name);
    const index = same >= 0 ? same : free.findIndex(({ src }) => src === open.name);
    const [invoke] = index < 0 ? [] : free.splice(index, 1);
    if (!invoke) throw new FlowError(`${open.name} is under way, and the new state does not invoke it.`);
    return [key, { ...open, invokeId: invoke.id }];
  });
  const leaves = (id: string): boolean =>
    nodes.some(({ transitions }) => transitions.get(`xstate.done.actor.${id}`)?.some(({ target }) => target));
  const awaited = free.find(({ id }) => leaves(id));
  if (awaited) throw new FlowError(`The new state would wait for ${awaited.src}, which was never started.`);
  return Object.fromEntries(entries);
}

const AFTER = /^xstate\.after\.([^.]+)\./;

/** An `after` keeps its deadline while its delay is the same. Any other starts now. */
function carriedTimers(
  flow: Flow,
  snapshot: Snapshot,
  nodes: AnyStateNode[],
  { at, correlationId }: InputOf<"upgrade">,
): Pick<Snapshot, "timers" | "opened"> {
  const delayOf = ({ event }: OpenTimer): string | undefined => AFTER.exec(String(event.type))?.[1];
  const old = Object.entries(snapshot.timers);
  const timers = Object.fromEntries(old.filter(([, timer]) => delayOf(timer) === undefined));
  let { opened } = snapshot;
  for (const [type, delay] of new Map(
    nodes.flatMap(({ after }) => after.map((it) => [it.eventType, it.delay])),
  )) {
    const spare = old.filter(([key, timer]) => !(key in timers) && delayOf(timer) === String(delay));
    const [key, kept] = spare.find(([, { id }]) => id === type) ?? spare[0] ?? [];
    const ms: unknown = typeof delay === "string" ? flow.machine.implementations.delays[delay] : delay;
    if (!kept && typeof ms !== "number") throw new FlowError(`The delay ${delay} is new, and not a number.`);
    const timer = kept ?? { dueAt: at + Number(ms), correlationId };
    timers[key ?? `${++opened}:timer`] = { ...timer, id: type, event: { type } };
  }
  return { timers, opened };
}

/** Moves a run to this version of its flow. No entry or exit action runs, and no effect starts. */
export function upgrade(flow: Flow, snapshot: Snapshot, input: InputOf<"upgrade">): StepResult {
  if (input.to !== flow.version || !versionsTaken(flow).includes(input.from)) {
    const hint = `Version ${flow.version} of ${flow.name} declares no upgrade from version ${input.from}.`;
    return unchanged(snapshot, refusal("not_allowed_here", hint));
  }
  const { state, context } = carried(flow, input.from, snapshot);
  const ids = allNodes(flow.machine.root).map(({ id }) => id);
  const history = Object.entries(snapshot.history).filter((it) => it.flat().every((id) => ids.includes(id)));
  const moved = {
    ...snapshot,
    value: stateValue(flow, state),
    context,
    history: Object.fromEntries(history),
  };
  const nodes = activeNodes(flow, moved);
  const { parked } = snapshot;
  const open = { ...moved, ...parked };
  const { timers, opened } = carriedTimers(flow, open, nodes, input);
  const work = { effects: carriedEffects(flow, open, nodes), timers };
  if (parked) return unchanged({ ...moved, opened, parked: { ...parked, ...work } }, { accepted: true });
  if (snapshot.status === "active" && nodes.some((it) => it.type === "final" && !it.parent?.parent))
    throw new FlowError(`An upgrade cannot end a run, and ${state} is final.`);
  // The words of a required text may differ, so it is heard again.
  const next = { ...moved, ...work, opened, heard: undefined };
  return conclude(flow, next, { snapshot: next, entered: [], commands: [] }, input);
}
