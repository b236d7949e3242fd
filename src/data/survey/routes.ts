import type { Comparison, Rule } from "./rule.ts";

export interface Route {
  /** A question, counted from 0. One past the last is the end. */
  to: number;
  /** An expression over earlier answers. The last route has none. */
  guard?: string;
}

/** The context field that keeps the number of a question's choice, or 0, for the rules of later questions. */
export const choiceField = (question: number): string => `q${question + 1}Choice`;

function expressionOf({ question, choice, equal }: Comparison): string {
  const field = `context.${choiceField(question)}`;
  return equal ? `${field} == ${choice + 1}` : `!(${field} in [0, ${choice + 1}])`;
}

/** Where one answer can lead, in the order of the rules. */
export function routesOf(rules: readonly Rule[], question: number, choice: number): Route[] {
  const routes: Route[] = [];
  for (const { anyOf, to } of rules.filter(({ after }) => after === question)) {
    const open = anyOf
      .filter((all) => all.every((it) => it.question !== question || (it.choice === choice) === it.equal))
      .map((all) => all.filter((it) => it.question !== question));
    if (open.some((all) => all.length === 0)) return [...routes, { to }];
    if (open.length > 0)
      routes.push({ to, guard: open.map((all) => all.map(expressionOf).join(" && ")).join(" || ") });
  }
  return [...routes, { to: question + 1 }];
}

/** The questions whose answers a later question's rule needs. */
export function remembered(rules: readonly Rule[]): Set<number> {
  return new Set(
    rules.flatMap(({ anyOf, after }) =>
      anyOf.flat().flatMap(({ question }) => (question < after ? question : [])),
    ),
  );
}
