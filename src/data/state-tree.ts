import { notAmong } from "../core/unknown-name.ts";
import type { Path } from "./faults.ts";
import type { StateData } from "./machine-shape.ts";

export interface StateAt {
  data: StateData;
  parent: StateData | undefined;
  /** In the document. */
  path: Path;
  /** As XState would give it. */
  id: string;
}

/** The machine, and every state in it. */
export function statesOf({ name, machine }: { name: string; machine: StateData }): StateAt[] {
  const within = (data: StateData, parent: StateData | undefined, keys: string[]): StateAt[] => [
    {
      data,
      parent,
      path: ["machine", ...keys.flatMap((key) => ["states", key])],
      id: data.id ?? [machine.id ?? name, ...keys].join("."),
    },
    ...Object.entries(data.states ?? {}).flatMap(([key, child]) => within(child, data, [...keys, key])),
  ];
  return within(machine, undefined, []);
}

function descentProblems(from: StateData | undefined, [key, ...rest]: string[], kind: string): string[] {
  if (key === undefined) return [];
  const unknown = notAmong(kind, key, Object.keys(from?.states ?? {}));
  return unknown.length > 0 ? unknown : descentProblems(from?.states?.[key], rest, `a state in ${key}`);
}

/** XState would stop at the first unknown target, and not say which transition has it. */
export function targetProblems(target: string, { data, parent }: StateAt, all: StateAt[]): string[] {
  const [first = "", ...rest] = target.split(".");
  if (first.startsWith("#")) {
    const holder = all.find(({ id }) => `#${id}` === first);
    const ids = all.flatMap(({ id }) => (id.includes(".") ? [] : `#${id}`));
    return holder ? descentProblems(holder.data, rest, `a state in ${first}`) : notAmong("an id", first, ids);
  }
  if (target.startsWith(".")) return descentProblems(data, rest, "a state in this one");
  if (!parent) return [`The machine has no state beside it. For one within it, write ".${target}".`];
  return descentProblems(parent, [first, ...rest], "a state beside this one");
}

export function structureProblems({ data, id }: StateAt, all: StateAt[]): string[] {
  const children = Object.keys(data.states ?? {});
  return [
    children.length > 0 &&
      data.type !== "parallel" &&
      !data.initial &&
      `It needs an initial state, such as "initial: ${children[0]}".`,
    data.type !== "history" &&
      (data.target ?? data.history) &&
      'Only "type: history" has a target or a history.',
    all.find((it) => it.id === id)?.data !== data && `Another state has the id ${id}.`,
  ].flatMap((problem) => problem || []);
}
