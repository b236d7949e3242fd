import type { AnyStateNode } from "xstate";
import { HANG_UP, TRANSFER } from "./call-control.ts";
import { SAY } from "./definition.ts";
import type { Flow } from "./flow.ts";
import type { AnyDefinition } from "./flow-definition.ts";
import { SET_LANGUAGE } from "./language-change.ts";
import { isPlanner } from "./senders.ts";
import { actionsOf, metaOf } from "./state-nodes.ts";
import { templateProblems } from "./template.ts";

const CALL_FIELDS = [
  "targets",
  "forms",
  "requests",
  "translations",
  "phrases",
  "lines",
  "limits",
  "demo",
] as const;
const CALL_META = ["say", "mustHear", "prompt", "pauseMs", "form", "askIn", "agenda", "hold"] as const;

export const CALL_ACTIONS = new Map([
  [SAY, "say()"],
  [TRANSFER, "transferTo()"],
  [HANG_UP, "hangUp()"],
  [SET_LANGUAGE, "setLanguage()"],
]);

export function needsCaller(what: string): string {
  return `${what} needs a caller, and this flow has calls: false.`;
}

/** The fields that belong to the other kind of flow: one with calls, or one without. */
export function misplacedFields(definition: AnyDefinition): string[] {
  const given = (field: keyof AnyDefinition): boolean => definition[field] !== undefined;
  if (definition.calls !== false)
    return [
      ...(["output", "endless"] as const).filter(given),
      ...Object.entries(definition.effects ?? {}).flatMap(([name, it]) =>
        isPlanner(it) ? `effects.${name}: a planner` : [],
      ),
    ].map((it) => `${it} is for a flow with calls: false.`);
  const actions = Object.entries(definition.actions ?? {}).flatMap(
    ([name, { consent, key, params = {} }]) => [
      ...(consent ? [`actions.${name}.consent`] : []),
      ...(key ? [`actions.${name}.key`] : []),
      ...Object.keys(params)
        .filter((it) => params[it]?.secret)
        .map((it) => `actions.${name}.params.${it}: a secret`),
    ],
  );
  return [...CALL_FIELDS.filter(given), ...actions].map(needsCaller);
}

/** The same for a state. */
export function misplacedParts({ calls }: Flow, node: AnyStateNode, fields: string[]): string[] {
  const meta = metaOf(node);
  if (calls) return meta.fails === undefined ? [] : ["meta.fails is for a flow with calls: false."];
  const parts = [
    ...CALL_META.filter((it) => meta[it] !== undefined).map((it) => `meta.${it}`),
    ...[...node.transitions.keys()].filter((event) => event.startsWith("call.")),
    ...actionsOf(node).flatMap((it) => CALL_ACTIONS.get(Object(it).type) ?? []),
  ];
  const ends = node.type === "final" && !node.parent?.parent;
  return [
    ...[...new Set(parts)].map(needsCaller),
    ...(meta.fails !== undefined && !ends ? ["meta.fails belongs on a top-level final state."] : []),
    ...templateProblems(meta.fails ?? "", fields),
  ];
}
