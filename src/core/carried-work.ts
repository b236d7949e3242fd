import type { AnyStateNode, AnyTransitionDefinition } from "xstate";
import type { Cause } from "./advance.ts";
import { childOf } from "./child.ts";
import { FlowError } from "./errors.ts";
import type { Flow } from "./flow.ts";
import { samePast, titleOf, workOf } from "./saga.ts";
import type { OpenEffect, OpenTimer, Snapshot } from "./snapshot.ts";
import { allNodes } from "./state-nodes.ts";

function leavesItsState({ source, target = [], reenter }: AnyTransitionDefinition): boolean {
  return target.some((node) => reenter || !allNodes(source).includes(node));
}

/** Whether these states would not be active if the effect had ended. A parent's may have, long ago. */
function awaits(nodes: readonly AnyStateNode[], invokeId: string): boolean {
  const onDone = nodes.flatMap(({ transitions }) => transitions.get(`xstate.done.actor.${invokeId}`) ?? []);
  const inFirstChild = ({ source, target = [] }: AnyTransitionDefinition): boolean =>
    target.some((node) => !nodes.includes(node)) &&
    source.initial.target.some((node) => nodes.includes(node));
  return onDone.some((it) => leavesItsState(it) || inFirstChild(it));
}

/** Gives each open effect to an `invoke` of `nodes`, the states that an upgraded run is in. */
export function carriedEffects(
  flow: Flow,
  { effects, status }: Snapshot,
  nodes: readonly AnyStateNode[],
): Record<string, OpenEffect> {
  const isSame = (open: OpenEffect, { id, src }: AnyStateNode["invoke"][number]): boolean =>
    !open.detached && id === open.invokeId && src === open.name;
  const invokes = nodes.flatMap(({ invoke }) => invoke);
  const free = invokes.filter((invoke) => !Object.values(effects).some((open) => isSame(open, invoke)));
  const entries = Object.entries(effects).map(([key, open]): [string, OpenEffect] => {
    if (!workOf(flow, open)) throw new FlowError(`${titleOf(open)} is under way, and this version lacks it.`);
    if (Boolean(open.child) !== Boolean(childOf(flow.effects.get(open.name))))
      throw new FlowError(`${open.name} is under way, and is a child flow in only one of the versions.`);
    if (!samePast(flow, open))
      throw new FlowError(`${titleOf(open)} is under way, and this version has other steps before it.`);
    if (open.detached || invokes.some((invoke) => isSame(open, invoke))) return [key, open];
    const index = free.findIndex(({ src }) => src === open.name);
    const [invoke] = index < 0 ? [] : free.splice(index, 1);
    if (!invoke) throw new FlowError(`${open.name} is under way, and the new state does not invoke it.`);
    return [key, { ...open, invokeId: invoke.id }];
  });
  const awaited = status === "active" && free.find(({ id }) => awaits(nodes, id));
  if (awaited) throw new FlowError(`The new state would wait for ${awaited.src}, which was never started.`);
  return Object.fromEntries(entries);
}

const AFTER = "xstate.after.";

/** An `after` keeps its deadline while its delay is the same. Any other starts now, unless it may have fired. */
export function carriedTimers(
  flow: Flow,
  snapshot: Snapshot,
  nodes: readonly AnyStateNode[],
  { at, correlationId }: Cause,
): Pick<Snapshot, "timers" | "opened"> {
  const old = Object.entries(snapshot.timers);
  const afters = nodes.flatMap(({ after }) => after);
  const wanted = new Map(afters.map((it) => [it.eventType, it]));
  const spare = old.filter(([, { id }]) => id?.startsWith(AFTER) && !wanted.has(id));
  const timers = Object.fromEntries(old.filter((it) => !spare.includes(it)));
  let { opened } = snapshot;
  for (const [type, { delay, source }] of wanted) {
    if (old.some(([, { id }]) => id === type)) continue;
    const renamed = (timer: Omit<OpenTimer, "id" | "event">): OpenTimer => ({
      ...timer,
      id: type,
      event: { type },
    });
    const moved = spare.find(([key, { id }]) => !(key in timers) && id?.startsWith(`${AFTER}${delay}.`));
    if (moved) {
      timers[moved[0]] = renamed(moved[1]);
      continue;
    }
    // A snapshot does not list the timers that have fired, and none may fire twice.
    const replacesOne = spare.some(([, { id }]) => id?.endsWith(`.${source.id}`));
    const wouldHaveLeft = afters.some((it) => it.eventType === type && !it.guard && leavesItsState(it));
    if (!replacesOne && !wouldHaveLeft) continue;
    const ms: unknown = typeof delay === "string" ? flow.machine.implementations.delays[delay] : delay;
    if (typeof ms !== "number") throw new FlowError(`The delay ${delay} is new, and not a number.`);
    timers[`${++opened}:timer`] = renamed({ dueAt: at + ms, correlationId });
  }
  return { timers, opened };
}
