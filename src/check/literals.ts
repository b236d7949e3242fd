import type { Flow } from "../core/flow.ts";
import { actionsOf, allNodes, transitionsFrom } from "../core/state-nodes.ts";
import type { Literals } from "../core/values/samples.ts";

const NUMBER = String.raw`(?<![\w.])-?\d[\d_]*(?:e\d+)?(?![\w.])`;
const TEXT = /"([^"\\]+)"|'([^'\\]+)'/g;
const THRESHOLD = new RegExp(
  String.raw`(?:(?<!=)[<>]=?|[=!]==?)\s*(${NUMBER})|(${NUMBER})\s*(?:[<>]|[=!]=)`,
  "g",
);
const ANY_NUMBER = new RegExp(`(${NUMBER})`, "g");

function sourceOf(flow: Flow, guard: unknown): string {
  if (guard === undefined) return "";
  if (typeof guard === "function") {
    const { guards } = guard as { guards?: unknown[] };
    return guards ? guards.map((it) => sourceOf(flow, it)).join("\n") : String(guard);
  }
  const { type = guard, params } = Object(guard);
  return `${sourceOf(flow, flow.machine.implementations.guards[type])} ${JSON.stringify(params) ?? ""}`;
}

/** An `assign` can make the comparison, and leave a guard only its answer. */
function assignsIn(flow: Flow): string {
  const { root, implementations } = flow.machine;
  return [...allNodes(root).flatMap(actionsOf), ...Object.values(implementations.actions)]
    .flatMap((action) => {
      const { assignment, collect } = Object(action);
      return collect ?? (typeof assignment === "function" ? assignment : Object.values(assignment ?? {}));
    })
    .filter((it) => typeof it === "function")
    .join("\n");
}

const found = (source: string, pattern: RegExp): string[] =>
  [...source.matchAll(pattern)].map(([, first, second]) => first ?? second ?? "");

/**
 * Every literal in the guards of an action, and the texts and thresholds of every other condition, since the
 * value may be kept and judged later. A named constant does not show in a function's source.
 */
export function literalsFor(flow: Flow, action: string): Literals {
  const guards = allNodes(flow.machine.root).flatMap(transitionsFrom);
  const own = guards
    .filter(({ eventType }) => eventType === action)
    .map(({ guard }) => sourceOf(flow, guard));
  const { forms = {}, requests = {} } = flow.definition;
  const checks = [
    ...Object.values(forms).map(({ definition }) => definition.check),
    ...Object.values(requests).map(({ request }) => request.check),
  ].flatMap((it) => Object.values(it ?? {}));
  const rules = flow.invariants.flatMap((it) =>
    Object.values(it).filter((part) => typeof part === "function"),
  );
  const all = [...guards.map(({ guard }) => guard), ...checks, ...rules]
    .map((it) => sourceOf(flow, it))
    .join("\n");
  const numbers = [
    ...found(own.join("\n").replace(TEXT, ""), ANY_NUMBER),
    ...found(`${all}\n${assignsIn(flow)}`, THRESHOLD),
  ];
  return {
    texts: [...new Set(found(all, TEXT))],
    numbers: [...new Set(numbers.map((it) => Number(it.replaceAll("_", ""))))],
  };
}
