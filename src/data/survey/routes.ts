import { type Answer, type Comparison, holds, type Rule } from "./rule.ts";

export interface Route {
  /** A question, counted from 0. One past the last is the end. */
  to: number;
  /** The last route has none. */
  guard?: string;
}

/**
 * The context field that keeps an `Answer` for the rules of later questions. Were a guard to read
 * `context.answers`, the checker would have to try every combination of all the answers.
 */
export const keptField = (question: number): string => `q${question + 1}Answer`;

function expressionOf({ question, sign, value }: Comparison, asked: number): string {
  const test = `${sign === "=" ? "==" : sign} ${value}`;
  if (question === asked) return `event.answer ${test}`;
  const field = `context.${keptField(question)}`;
  return sign === "=" ? `${field} ${test}` : `${field} != null && ${field} ${test}`;
}

/** Where an answer can lead, in the order of the rules. One that is not given here is `event.answer`. */
export function routesOf(rules: readonly Rule[], question: number, answer?: Answer): Route[] {
  const isKnown = (it: Comparison): boolean => it.question === question && answer !== undefined;
  const routes: Route[] = [];
  for (const { anyOf, to } of rules.filter(({ after }) => after === question)) {
    const open = anyOf
      .filter((all) => all.filter(isKnown).every((it) => holds(it, answer ?? null)))
      .map((all) => all.filter((it) => !isKnown(it)).map((it) => expressionOf(it, question)));
    if (open.some((all) => all.length === 0)) return [...routes, { to }];
    if (open.length > 0) routes.push({ to, guard: open.map((all) => all.join(" && ")).join(" || ") });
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
