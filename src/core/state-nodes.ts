import type { AnyStateNode, AnyTransitionDefinition } from "xstate";
import type { Meta } from "./guide.ts";

export function allNodes(node: AnyStateNode): AnyStateNode[] {
  return [node, ...Object.values(node.states).flatMap(allNodes)];
}

/** The node, then its parent, and so on up to the root. */
export function lineage(node: AnyStateNode): AnyStateNode[] {
  return node.parent ? [node, ...lineage(node.parent)] : [node];
}

export function isLeaf(node: AnyStateNode): boolean {
  return Object.keys(node.states).length === 0;
}

export function metaOf(node: AnyStateNode): Meta {
  return (node.meta ?? {}) as Meta;
}

/** The innermost state that has words of either kind speaks for its region. */
export function speakerOf(leaf: AnyStateNode): Meta | undefined {
  return lineage(leaf)
    .map(metaOf)
    .find((meta) => meta.say ?? meta.prompt);
}

export function dottedName(node: AnyStateNode): string {
  return node.path.join(".");
}

export function transitionsFrom(node: AnyStateNode): AnyTransitionDefinition[] {
  return [...[...node.transitions.values()].flat(), ...(node.always ?? [])];
}

/** On entry, on exit and in the node's own transitions. */
export function actionsOf(node: AnyStateNode): unknown[] {
  return [...node.entry, ...node.exit, ...transitionsFrom(node).flatMap(({ actions }) => actions)];
}

/** `at` is its place in `transitionsFrom`. */
export function transitionId({ id }: AnyStateNode, at: number): string {
  return `${id}:${at}`;
}

/** A transition with no target and no actions is how a child forbids an action of its parent. */
export function doesSomething({ target, actions }: AnyTransitionDefinition): boolean {
  return target !== undefined || actions.length > 0;
}

/** The transitions that XState would try for an event from a leaf, in its order. */
export function candidates(leaf: AnyStateNode, event: string): AnyTransitionDefinition[] {
  const all = lineage(leaf).flatMap((node) => node.transitions.get(event) ?? []);
  const last = all.findIndex((transition) => !transition.guard);
  return (last < 0 ? all : all.slice(0, last + 1)).filter(doesSomething);
}
