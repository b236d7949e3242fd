import type { Fault } from "../faults.ts";
import { MAX_ANSWER_COMBINATIONS } from "../limits.ts";
import { type Answer, answersTo, type Comparison, holds, type Rule } from "./rule.ts";
import type { Question } from "./survey-shape.ts";

/** By question. One that was not asked has none. */
type Answers = Readonly<Record<number, Answer>>;

interface Walked {
  asked: Set<number>;
  applied: Set<Rule>;
  /** For a rule that held, one that held too and came first. */
  beaten: Map<Rule, Rule>;
}

const TOO_TANGLED = `They tell more than ${MAX_ANSWER_COMBINATIONS} combinations of answers apart, which is the limit.`;

const isTrue = (answers: Answers) => (it: Comparison) => holds(it, answers[it.question] ?? null);

/** Every way through the questions. Ways that no later rule can tell apart are followed as one. */
function walk(questions: readonly Question[], rules: readonly Rule[]): Walked | undefined {
  const walked: Walked = { asked: new Set(), applied: new Set(), beaten: new Map() };
  const comparisons = rules.flatMap(({ anyOf, after }) => anyOf.flat().map((it) => ({ ...it, after })));
  const arrivals = questions.map((_, at) => ({
    deciding: comparisons.filter(({ question, after }) => question < at && at <= after),
    ways: new Map<string, Answers>(at === 0 ? [["", {}]] : []),
  }));
  let tried = 0;
  for (const [at, question] of questions.entries()) {
    const own = rules.filter(({ after }) => after === at);
    const possible = answersTo(
      question,
      comparisons.filter((it) => it.question === at),
    );
    for (const earlier of arrivals[at]?.ways.values() ?? []) {
      walked.asked.add(at);
      for (const answer of possible) {
        if (++tried > MAX_ANSWER_COMBINATIONS) return undefined;
        const answers = { ...earlier, [at]: answer };
        const [first, ...others] = own.filter(({ anyOf }) => anyOf.some((all) => all.every(isTrue(answers))));
        if (first) walked.applied.add(first);
        for (const other of others) walked.beaten.set(other, first as Rule);
        const next = arrivals[first?.to ?? at + 1];
        next?.ways.set(next.deciding.map(isTrue(answers)).map(Number).join(""), answers);
      }
    }
  }
  return walked;
}

/** Questions that no call is asked, and rules that never apply. */
export function pathProblems(questions: readonly Question[], rules: readonly Rule[]): Fault[] {
  const walked = walk(questions, rules);
  if (!walked) return [{ path: ["rules"], cause: TOO_TANGLED }];
  const { asked, applied, beaten } = walked;
  const causeOf = (rule: Rule): string => {
    const winner = beaten.get(rule);
    if (!winner) return "It never applies: other rules let no call come to it with these answers.";
    const relation = winner.to === rule.to ? "repeats" : "contradicts";
    return `It never applies: it ${relation} rules.${rules.indexOf(winner)}, which comes first.`;
  };
  return [
    ...[...questions.keys()]
      .filter((at) => !asked.has(at))
      .map((at) => ({
        path: ["questions", at],
        cause: `Q${at + 1} is never asked: the rules always skip it.`,
      })),
    ...rules.flatMap((rule, at) =>
      applied.has(rule) || !asked.has(rule.after) ? [] : { path: ["rules", at], cause: causeOf(rule) },
    ),
  ];
}
