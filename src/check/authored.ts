import type { AnyStateNode } from "xstate";
import type { Flow } from "../core/flow.ts";
import { EXPIRED } from "../core/forms/actions.ts";
import {
  allNodes,
  doesSomething,
  dottedName,
  lineage,
  metaOf,
  transitionId,
  transitionsFrom,
} from "../core/state-nodes.ts";
import { transitionsOf } from "./transition-names.ts";

export function hasForms({ definition: { forms, requests } }: Flow): boolean {
  return Object.keys({ ...forms, ...requests }).length > 0;
}

/** Requests and offers have ids, which differ between runs that are otherwise alike. */
export function hasIds({ definition: { requests = {} }, effects }: Flow): boolean {
  return Object.keys(requests).length > 0 || [...effects.values()].some((it) => "looksUp" in it);
}

/** The state as its author wrote it. Nothing for one that a form or an agenda has added. */
function sourceOf({ definition: { machine } }: Flow, { path }: AnyStateNode): { on?: object } | undefined {
  const root = "implementations" in machine ? Object(machine).config : machine;
  return path.reduce((node, key) => node?.states?.[key], root);
}

export function isUnused(node: AnyStateNode): boolean {
  return lineage(node).some((it) => metaOf(it).unused);
}

/** Those that a run should be able to reach, without the ones inside forms and the agenda. */
export function authoredStates(flow: Flow): AnyStateNode[] {
  return allNodes(flow.machine.root).filter(
    (node) => node.parent && node.type !== "history" && sourceOf(flow, node) && !isUnused(node),
  );
}

export interface Transition {
  id: string;
  /** Such as "terms: CANCEL → anythingElse". */
  name: string;
  /** False for one that a form or an agenda has added. */
  authored: boolean;
}

export function allTransitions(flow: Flow): Transition[] {
  return allNodes(flow.machine.root)
    .filter((node) => !isUnused(node))
    .flatMap((node) => {
      const source = sourceOf(flow, node);
      const transitions = transitionsFrom(node);
      const listed = [...transitionsOf(node).entries()];
      // A form puts one transition of its own before the author's for an expiry, and at the root one after.
      const expiries = listed.filter(([, { type }]) => type === EXPIRED && hasForms(flow)).map(([at]) => at);
      const added = [expiries[0], !node.parent && expiries.at(-1)];
      return listed.flatMap(([at, { type, label, targets }]) => {
        const transition = transitions[at];
        if (!transition || !doesSomething(transition) || targets.some(isUnused)) return [];
        const written = type === "" || type.startsWith("xstate.") || type in Object(source?.on);
        const to = targets.length > 0 ? ` → ${targets.map(dottedName).join(", ")}` : "";
        return {
          id: transitionId(node, at),
          name: `${dottedName(node) || flow.name}: ${label}${to}`,
          authored: source !== undefined && written && !added.includes(at),
        };
      });
    });
}

/** Without those that every form brings with it, and those that only unused states take. */
export function ownActions(flow: Flow): string[] {
  const nodes = allNodes(flow.machine.root);
  return [...flow.actions].flatMap(([name, { keyless, gathers }]) => {
    const takers = nodes.filter(({ transitions }) => transitions.has(name));
    return (keyless && !gathers) || (takers.length > 0 && takers.every(isUnused)) ? [] : name;
  });
}
