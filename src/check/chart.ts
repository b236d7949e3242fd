import type { AnyStateNode } from "xstate";
import type { Flow } from "../core/flow.ts";
import { EXPIRED } from "../core/forms/actions.ts";
import { allNodes, dottedName, lineage, metaOf } from "../core/state-nodes.ts";
import { type Named, transitionsOf } from "./transition-names.ts";

export interface Box {
  /** Unique in the chart, and only letters, digits and underscores. */
  id: string;
  name: string;
  /** `any` stands for every state beside it, as the source of what their parent does for them all. */
  kind: "state" | "parallel" | "final" | "history" | "any";
  notes: string[];
  initial: string | undefined;
  boxes: Box[];
}

/** Every transition from one box to another. */
export interface Arrow {
  from: string;
  to: string;
  labels: string[];
}

export interface Chart {
  root: Box;
  arrows: Arrow[];
}

export interface ChartOptions {
  /** Also shows the states that forms and the agenda are written out as. */
  expand?: boolean;
}

export function allBoxes(box: Box): Box[] {
  return [box, ...box.boxes.flatMap(allBoxes)];
}

function idsFor(nodes: readonly AnyStateNode[]): Map<AnyStateNode, string> {
  const taken = new Set<string>();
  return new Map(
    nodes.map((node) => {
      const plain = `s_${dottedName(node).replace(/\W/g, "_")}`;
      let id = plain;
      for (let count = 2; taken.has(id); count++) id = `${plain}_${count}`;
      taken.add(id);
      return [node, id];
    }),
  );
}

function notesOf(node: AnyStateNode, stays: readonly Named[], folded: boolean): string[] {
  const { form, agenda, mustHear, approval, tools = [] } = metaOf(node);
  const events = (withdrawn: boolean): string[] => [
    ...new Set(stays.filter((it) => it.withdrawn === withdrawn).map((it) => it.event)),
  ];
  const invokes = (folded ? allNodes(node) : [node]).flatMap((it) => it.invoke);
  const lists = {
    runs: [...new Set(invokes.map(({ src }) => String(src)))],
    "looks up": tools,
    "stays on": events(false),
    refuses: events(true),
  };
  return [
    form && `form ${form}`,
    agenda && "agenda",
    mustHear && "must be heard",
    approval && "waits for approval",
    ...Object.entries(lists).map(([verb, names]) => names.length > 0 && `${verb} ${names.join(", ")}`),
  ].filter((note) => typeof note === "string");
}

/** A flow's states and transitions, as both kinds of diagram draw them. */
export function chartOf(flow: Flow, { expand = false }: ChartOptions = {}): Chart {
  const nodes = allNodes(flow.machine.root);
  const ids = idsFor(nodes);
  const idOf = (node: AnyStateNode): string => ids.get(node) ?? "";
  const isFolded = (node: AnyStateNode): boolean =>
    !expand && Boolean(metaOf(node).form ?? metaOf(node).agenda);
  const shownAs = (node: AnyStateNode): AnyStateNode => lineage(node).findLast(isFolded) ?? node;

  const arrows = new Map<string, Arrow>();
  const connect = (from: string, to: string, label: string): void => {
    const arrow = arrows.get(`${from} ${to}`) ?? { from, to, labels: [] };
    if (!arrow.labels.includes(label)) arrow.labels.push(label);
    arrows.set(`${from} ${to}`, arrow);
  };

  function boxOf(node: AnyStateNode): Box {
    const id = idOf(node);
    const any: Box = { id: `any_${id}`, name: "any", kind: "any", notes: [], initial: undefined, boxes: [] };
    const stays: Named[] = [];
    let leadsInward = false;
    for (const named of transitionsOf(node)) {
      const targets = named.targets.filter((it) => it === node || shownAs(it) !== node).map(shownAs);
      // Every flow with a form has this handler, and its author wrote none.
      if (targets.length === 0 && (expand || named.event !== EXPIRED)) stays.push(named);
      for (const target of targets) {
        const inward = target !== node && lineage(target).includes(node);
        leadsInward ||= inward;
        connect(inward ? any.id : id, idOf(target), named.label);
      }
    }
    if (isFolded(node)) {
      for (const [field, key] of Object.entries(metaOf(node).askIn ?? {})) {
        const asker = node.parent?.states[String(key)];
        if (asker) connect(id, idOf(asker), `needs ${field}`);
      }
    }
    const { target } = node.config;
    if (node.type === "history" && typeof target === "string") {
      const first = target.startsWith("#")
        ? flow.machine.getStateNodeById(target)
        : flow.machine.getStateNodeById(`#${node.parent?.id}.${target}`);
      connect(id, idOf(shownAs(first)), "with no history");
    }
    const children = isFolded(node) ? [] : Object.values(node.states);
    const [initial] = children.length > 0 && node.type === "compound" ? node.initial.target : [];
    return {
      id,
      name: node.parent ? node.key : flow.name,
      kind: node.type === "atomic" || node.type === "compound" ? "state" : node.type,
      notes: notesOf(node, stays, isFolded(node)),
      initial: initial && idOf(initial),
      boxes: [...children.map(boxOf), ...(leadsInward ? [any] : [])],
    };
  }

  const root = boxOf(flow.machine.root);
  return { root, arrows: [...arrows.values()] };
}
