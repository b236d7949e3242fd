import { z } from "zod";
import { aFunction, describeIssues } from "./definition-problems.ts";
import type { Flow } from "./flow.ts";
import type { Invariant } from "./invariant.ts";
import { isRecord } from "./json.ts";
import { CALL_EVENTS, contextFields, OPERATOR_EVENTS } from "./machine-problems.ts";
import { allNodes, dottedName } from "./state-nodes.ts";
import { notAmong } from "./unknown-name.ts";

const name = z.string("must be a name");
const names = z.array(name, "must be a list of names").min(1, "must not be empty");
const requires = z.union([names, aFunction], "must be a list of context fields, or a function");

/** By the key that tells each kind from the others. */
const SHAPES = {
  from: { never: name, from: name },
  after: { never: name, after: name },
  leadsTo: { in: name, on: name, leadsTo: names },
  requires: { in: name, requires },
  effect: { effect: name, needs: names },
  each: { each: name, needs: names },
  atMostOnce: { atMostOnce: name },
};

function shapeProblems(rule: unknown, place: string): string[] {
  const shape = Object.entries(SHAPES).find(([key]) => isRecord(rule) && key in rule)?.[1];
  if (!shape) {
    const all = Object.values(SHAPES).map((it) => `{ ${Object.keys(it).join(", ")} }`);
    return [`${place}: must be one of ${all.join(", ")}.`];
  }
  const whole = z.strictObject({ ...shape, name: z.string().min(1).optional(), when: aFunction.optional() });
  return describeIssues(whole.safeParse(rule).error, [place]);
}

function nameProblems(flow: Flow, rule: Invariant): string[] {
  const nodes = allNodes(flow.machine.root).filter(({ parent, type }) => parent && type !== "history");
  const states = nodes.map(dottedName);
  const effects = [...flow.effects.keys()];
  const events = [
    ...flow.actions.keys(),
    ...effects.flatMap((effect) => [`${effect}.done`, `${effect}.failed`]),
    ...CALL_EVENTS,
    ...OPERATOR_EVENTS,
  ];
  const state = (it: string): string[] => notAmong("a state", it, states);
  const oneOf = (kind: string, known: string[]) => (it: string) =>
    known.indexOf(it) === known.lastIndexOf(it)
      ? notAmong(kind, it, known)
      : [`"${it}" is the name of a state and of something else. Rename one.`];

  if ("never" in rule) return [rule.never, "from" in rule ? rule.from : rule.after].flatMap(state);
  if ("leadsTo" in rule)
    return [...[rule.in, ...rule.leadsTo].flatMap(state), ...notAmong("an event", rule.on, events)];
  if ("atMostOnce" in rule)
    return oneOf("an effect, an event or a state", [...effects, ...events, ...states])(rule.atMostOnce);
  if ("needs" in rule) {
    return [
      ...notAmong("an effect", "each" in rule ? rule.each : rule.effect, effects),
      ...rule.needs.flatMap(oneOf("an event or a state", [...events, ...states])),
    ];
  }
  const fields = typeof rule.requires === "function" ? [] : rule.requires;
  return [...state(rule.in), ...fields.flatMap((it) => notAmong("a context field", it, contextFields(flow)))];
}

/** A rule with a misspelt name would hold for ever, and prove nothing. */
export function invariantProblems(flow: Flow): string[] {
  return flow.invariants.flatMap((rule, at) => {
    const place = `invariants.${at}`;
    const misshapen = shapeProblems(rule, place);
    return misshapen.length > 0 ? misshapen : nameProblems(flow, rule).map((it) => `${place}: ${it}`);
  });
}
