import type { StateValue } from "xstate";
import { carriedEffects, carriedTimers } from "./carried-work.ts";
import { conclude, type StepResult, unchanged } from "./conclude.ts";
import { FlowError } from "./errors.ts";
import type { Flow } from "./flow.ts";
import type { InputOf } from "./input.ts";
import { isRecord, type JsonObject, toExactJson } from "./json.ts";
import { refusal } from "./judge.ts";
import { activeNodes, leavesOf, type Snapshot } from "./snapshot.ts";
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
    const old = structuredClone(position);
    const given: unknown = flow.upgrades.get(version)?.(old) ?? {};
    const { state = old.state, context = old.context, ...rest } = Object(given);
    const fits = typeof state === "string" && isRecord(context) && Object.keys(rest).length === 0;
    if (!fits || !isRecord(given) || given instanceof Promise)
      throw new FlowError(
        `upgrades.${version} must give { state, context }, or one of them, and cannot be async.`,
      );
    position = { state, context: toExactJson(context, "context") as JsonObject };
  }
  return position;
}

function stateValue({ machine }: Flow, state: string): StateValue {
  const names = allNodes(machine.root)
    .filter(({ type }) => type !== "history")
    .map(dottedName);
  const wanted = state.split(",").map((it) => it.trim());
  const tree: Record<string, object> = {};
  for (const name of wanted) {
    if (!name || !names.includes(name)) throw new FlowError(`There is no state "${name}".`);
    let branch = tree;
    for (const key of name.split(".")) {
      branch[key] ??= {};
      branch = branch[key] as typeof tree;
    }
  }
  const { value } = machine.resolveState({ value: tree as StateValue, context: {} });
  if (!wanted.every((name) => leavesOf(value).some((leaf) => `${leaf}.`.startsWith(`${name}.`))))
    throw new FlowError(`A run cannot be in ${wanted.join(" and ")} at once.`);
  return value;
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
