import { FlowError } from "../../core/errors.ts";
import type { Question } from "./survey-shape.ts";

/** Questions and choices are counted from 0 here. */
export interface Comparison {
  question: number;
  choice: number;
  equal: boolean;
}

export interface Rule {
  /** It holds if all the comparisons of any one list do. */
  anyOf: Comparison[][];
  /** The last question that it names, on whose answer it is applied. */
  after: number;
  /** One past the last question, for the end. */
  to: number;
}

const MAX_RULE_LENGTH = 200;
const FORM = 'Write a rule like "Q1 = C2 => SKIP TO Q3" or "Q1 != C1 AND Q2 = C3 => END".';

function refuse(cause: string): never {
  throw new FlowError(cause);
}

/** In capitals and without spaces, and with the signs that a word processor puts in turned back. */
function plainly(written: string): string {
  return written
    .normalize("NFKC")
    .toUpperCase()
    .replace(/(?<=\d)\s+(?=\d)/g, ",")
    .replace(/[\s\p{Cf}]/gu, "")
    .replace(/[-–—]>|[→⇒]/g, "=>")
    .replace(/≠|<>/g, "!=")
    .replace(/==(?!>)/g, "=")
    .replace(/\.$/, "");
}

function questionAt(number: string, questions: readonly Question[]): number {
  const at = Number(number) - 1;
  return questions[at] ? at : refuse(`There is no Q${number}. The last question is Q${questions.length}.`);
}

function comparisonOf(written: string, questions: readonly Question[]): Comparison {
  const [, number = "", sign, chosen] =
    /^Q(\d+)(=|!=)C(\d+)$/.exec(written) ?? refuse(`"${written}" is not a comparison. ${FORM}`);
  const question = questionAt(number, questions);
  const choices = questions[question]?.choices ?? refuse(`Q${number} has no choices for a rule to name.`);
  const choice = Number(chosen) - 1;
  if (choices[choice] === undefined)
    refuse(`Q${number} has no C${chosen}. Its last choice is C${choices.length}.`);
  return { question, choice, equal: sign === "=" };
}

function canHold(all: Comparison[], questions: readonly Question[]): boolean {
  return all.every(({ question }) =>
    questions[question]?.choices?.some((_, at) =>
      all.every((it) => it.question !== question || (it.choice === at) === it.equal),
    ),
  );
}

export function readRule(written: string, questions: readonly Question[]): Rule {
  if (written.length > MAX_RULE_LENGTH) refuse(`A rule can have at most ${MAX_RULE_LENGTH} characters.`);
  const [, condition = "", number] =
    /^(.+)=>(?:SKIPTOQ(\d+)|(?:SKIPTO)?END)$/.exec(plainly(written)) ??
    refuse(`"${written}" is not a rule. ${FORM}`);
  const anyOf = condition.split("OR").map((all) => all.split("AND").map((it) => comparisonOf(it, questions)));
  const named = anyOf.flat().map(({ question }) => question);
  const after = Math.max(...named);
  const to = number === undefined ? questions.length : questionAt(number, questions);
  if (to <= Math.min(...named)) refuse(`It goes back to Q${to + 1}. A rule can only skip forwards.`);
  if (to <= after)
    refuse(`It skips to Q${to + 1}, but depends on Q${after + 1}, which is not answered by then.`);
  if (!anyOf.every((all) => canHold(all, questions)))
    refuse("No one answer fits all that AND joins here. For either of two choices, use OR.");
  return { anyOf, after, to };
}
