import type { AnyStateNode, AnyTransitionDefinition } from "xstate";

/** A transition in the words of the flow's author, and not XState's. */
export interface Named {
  event: string;
  /** XState's name for the event, which is empty for `always`. */
  type: string;
  /** The event, and its guard in square brackets. */
  label: string;
  targets: readonly AnyStateNode[];
  /** It does nothing, and so hides a parent's transition for the event. */
  withdrawn: boolean;
}

const MAX_GUARD_LENGTH = 70;
export const TIME_UNITS = [
  ["d", 86_400_000],
  ["h", 3_600_000],
  ["min", 60_000],
  ["s", 1_000],
] as const;

function delayName(delay: unknown): string {
  if (typeof delay !== "number") return String(delay);
  const [unit, size] = TIME_UNITS.find(([, ms]) => delay > 0 && delay % ms === 0) ?? ["ms", 1];
  return `${delay / size} ${unit}`;
}

function eventName(node: AnyStateNode, type: string): string {
  const timer = node.after.find((it) => it.eventType === type);
  if (timer) return `after ${delayName(timer.delay)}`;
  for (const { id, src } of node.invoke) {
    if (type === `xstate.done.actor.${id}`) return `${src} done`;
    if (type === `xstate.error.actor.${id}`) return `${src} failed`;
  }
  return type === `xstate.done.state.${node.id}` ? "done" : type || "always";
}

function guardName(guard: unknown): string {
  if (typeof guard === "string") return guard;
  if (typeof guard !== "function") return String(Object(guard).type);
  // XState's and(), or(), not() and stateIn() are functions that carry their arguments.
  const { guards, stateValue } = guard as { guards?: unknown[]; stateValue?: unknown };
  if (guards) return `${guard.name}(${guards.map(guardName).join(", ")})`;
  if (stateValue) return `in ${typeof stateValue === "string" ? stateValue : JSON.stringify(stateValue)}`;
  if (guard.name && guard.name !== "guard") return guard.name;
  const source = String(guard).replace(/\s+/g, " ");
  return source.replace(/^(\w+|\([^()]*\)) ?=> ?/, "").trim();
}

function shortened(text: string): string {
  const letters = [...text];
  return letters.length > MAX_GUARD_LENGTH ? `${letters.slice(0, MAX_GUARD_LENGTH - 1).join("")}…` : text;
}

/** A state's own transitions, each event's in the order that they are tried. */
export function transitionsOf(node: AnyStateNode): Named[] {
  const groups: [string, AnyTransitionDefinition[]][] = [...node.transitions, ["", node.always ?? []]];
  return groups.flatMap(([type, transitions]) => {
    const event = eventName(node, type);
    return transitions.map(({ guard, target = [], actions }, at): Named => {
      const condition = guard ? shortened(guardName(guard)) : at > 0 && "else";
      return {
        event,
        type,
        label: condition ? `${event} [${condition}]` : event,
        targets: target,
        withdrawn: !guard && at === 0 && target.length === 0 && actions.length === 0,
      };
    });
  });
}
