import type { AnyStateNode } from "xstate";
import type { FailureInsight } from "../../api/insight.ts";
import type { Flow } from "../../core/flow.ts";
import {
  allNodes,
  candidates,
  dottedName,
  lineage,
  metaOf,
  transitionId,
  transitionsFrom,
} from "../../core/state-nodes.ts";
import type { Tally } from "../../store/insight/tallies.ts";

const MAX_FAILURES = 100;

type Try = Tally["tries"][number];

function invokesOf(leaf: AnyStateNode, effect: string): AnyStateNode["invoke"] {
  return lineage(leaf).flatMap(({ invoke }) => invoke.filter(({ src }) => src === effect));
}

/** For an effect, those that its failure takes, or with none of those, the ones that it kept from being taken. */
function transitionsFor(leaf: AnyStateNode | undefined, { kind, event }: Try): string[] {
  if (!leaf || kind === "lookup") return [];
  const on = (ending: string): ReturnType<typeof candidates> =>
    invokesOf(leaf, event).flatMap(({ id }) => candidates(leaf, `xstate.${ending}.actor.${id}`));
  const found =
    kind === "effect"
      ? ([on("error"), on("done")].find((it) => it.length > 0) ?? [])
      : candidates(leaf, event);
  return found.map((it) => transitionId(it.source, transitionsFrom(it.source).indexOf(it)));
}

function owns(leaf: AnyStateNode | undefined, { kind, event }: Try): boolean {
  if (!leaf) return false;
  if (kind === "effect") return invokesOf(leaf, event).length > 0;
  if (kind === "lookup") return lineage(leaf).some((node) => metaOf(node).tools?.includes(event));
  return candidates(leaf, event).length > 0;
}

/** Of parallel regions, an event counts in those that declare it, or in each if none is known to. */
export function failuresIn(tries: readonly Try[], flow: Flow | undefined): FailureInsight[] {
  const nodes = new Map((flow ? allNodes(flow.machine.root) : []).map((node) => [dottedName(node), node]));
  const placed = tries.flatMap((it) => {
    const owners = it.leaves.filter((state) => owns(nodes.get(state), it));
    return (owners.length > 0 ? owners : it.leaves).map((state) => ({ ...it, state }));
  });
  const total = (rows: readonly Try[]): number => rows.reduce((sum, { count }) => sum + count, 0);

  const failures: FailureInsight[] = [];
  for (const all of Map.groupBy(placed, (it) => JSON.stringify([it.state, it.kind, it.event])).values()) {
    for (const [reason, rows] of Map.groupBy(all, (it) => it.reason)) {
      const [first] = rows;
      if (reason === null || !first) continue;
      const { state, event } = first;
      const transitions = transitionsFor(nodes.get(state), first);
      failures.push({ state, event, reason, count: total(rows), tries: total(all), transitions });
    }
  }
  const name = ({ state, event, reason }: FailureInsight): string => `${state} ${event} ${reason}`;
  return failures.sort((a, b) => b.count - a.count || (name(a) < name(b) ? -1 : 1)).slice(0, MAX_FAILURES);
}
