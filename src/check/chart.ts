import type { AnyStateNode } from "xstate";
import type { Arrow, Box, Chart } from "../api/chart.ts";
import type { Flow } from "../core/flow.ts";
import { EXPIRED } from "../core/forms/actions.ts";
import { allNodes, dottedName, lineage, metaOf, transitionId } from "../core/state-nodes.ts";
import { type Named, transitionsOf } from "./transition-names.ts";

export interface ChartOptions {
  /** Also shows the states that forms and the agenda are written out as. */
  expand?: boolean;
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

/** A flow's states and transitions, as the diagrams and the console draw them. */
export function chartOf(flow: Flow, { expand = false }: ChartOptions = {}): Chart {
  const nodes = allNodes(flow.machine.root);
  const ids = idsFor(nodes);
  const idOf = (node: AnyStateNode): string => ids.get(node) ?? "";
  const isFolded = (node: AnyStateNode): boolean =>
    !expand && Boolean(metaOf(node).form ?? metaOf(node).agenda);
  const shownAs = (node: AnyStateNode): AnyStateNode => lineage(node).findLast(isFolded) ?? node;

  const arrows = new Map<string, Arrow>();
  const connect = (from: string, to: string, label: string, event = label, ids: string[] = []): void => {
    const arrow = arrows.get(`${from} ${to}`) ?? { from, to, labels: [], events: [], transitions: [] };
    if (!arrow.labels.includes(label)) arrow.labels.push(label);
    if (!arrow.events.includes(event)) arrow.events.push(event);
    arrow.transitions.push(...ids.filter((it) => !arrow.transitions.includes(it)));
    arrows.set(`${from} ${to}`, arrow);
  };

  function boxOf(node: AnyStateNode): Box {
    const id = idOf(node);
    const state = dottedName(node);
    const any: Box = { id: `any_${id}`, name: "any", state, kind: "any", notes: [], boxes: [] };
    const stays: Named[] = [];
    let leadsInward = false;
    for (const [at, named] of transitionsOf(node).entries()) {
      const targets = named.targets.filter((it) => it === node || shownAs(it) !== node).map(shownAs);
      // Every flow with a form has this handler, and its author wrote none.
      if (targets.length === 0 && (expand || named.event !== EXPIRED)) stays.push(named);
      for (const target of targets) {
        const inward = target !== node && lineage(target).includes(node);
        leadsInward ||= inward;
        connect(inward ? any.id : id, idOf(target), named.label, named.event, [transitionId(node, at)]);
      }
    }
    if (isFolded(node)) {
      for (const [field, key] of Object.entries(metaOf(node).askIn ?? {})) {
        const asker = node.parent?.states[String(key)];
        if (!asker) continue;
        const label = `needs ${field}`;
        const ways = allNodes(node).flatMap((inner) =>
          transitionsOf(inner).flatMap(({ targets }, at) =>
            targets.includes(asker) ? transitionId(inner, at) : [],
          ),
        );
        connect(id, idOf(asker), label, label, ways);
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
      state,
      kind: node.type === "atomic" || node.type === "compound" ? "state" : node.type,
      notes: notesOf(node, stays, isFolded(node)),
      initial: initial && idOf(initial),
      boxes: [...children.map(boxOf), ...(leadsInward ? [any] : [])],
    };
  }

  const root = boxOf(flow.machine.root);
  return { root, arrows: [...arrows.values()] };
}
