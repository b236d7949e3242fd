import { FlowError } from "../../core/errors.ts";
import type { Question } from "./survey-shape.ts";

/** A choice's number from 1, or the number that was given. Null if there is neither, as when it was skipped. */
export type Answer = number | null;

const SIGNS = {
  "=": (answer, value) => answer === value,
  "!=": (answer, value) => answer !== value,
  "<": (answer, value) => answer < value,
  "<=": (answer, value) => answer <= value,
  ">": (answer, value) => answer > value,
  ">=": (answer, value) => answer >= value,
} satisfies Record<string, (answer: number, value: number) => boolean>;

export interface Comparison {
  /** Counted from 0. */
  question: number;
  sign: keyof typeof SIGNS;
  value: number;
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
/** So that its guard stays within the length of an expression. */
const MAX_COMPARISONS = 12;
const FORM = 'Write a rule like "Q1 = C2 => SKIP TO Q3" or "Q1 != C1 AND Q2 > 6 => END".';

export function holds({ sign, value }: Comparison, answer: Answer): boolean {
  return answer !== null && SIGNS[sign](answer, value);
}

/** At least one of each kind of answer that `comparisons` can tell apart. */
export function answersTo({ choices, number }: Question, comparisons: readonly Comparison[]): Answer[] {
  if (choices) return choices.map((_, at) => at + 1);
  if (!number) return [null];
  const edges = [number.min, ...comparisons.flatMap(({ value }) => [value, value + 1])];
  return [...new Set(edges.filter((it) => it <= number.max)), null];
}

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
    .replaceAll("≤", "<=")
    .replaceAll("≥", ">=")
    .replace(/==(?!>)/g, "=")
    .replace(/\.$/, "");
}

function questionAt(number: string, questions: readonly Question[]): number {
  const at = Number(number) - 1;
  return questions[at] ? at : refuse(`There is no Q${number}. The last question is Q${questions.length}.`);
}

function comparisonOf(written: string, questions: readonly Question[]): Comparison {
  const [, numeral = "", sign = "", isChoice, digits] =
    /^Q(\d+)(=|!=|[<>]=?)(C?)(\d+)$/.exec(written) ?? refuse(`"${written}" is not a comparison. ${FORM}`);
  const question = questionAt(numeral, questions);
  const { choices, number } = questions[question] ?? {};
  const [name, value] = [`Q${question + 1}`, Number(digits)];
  if (choices) {
    if (!isChoice || /[<>]/.test(sign))
      refuse(`${name} has choices. Write ${name} = C${digits} or ${name} != C${digits}.`);
    if (value < 1 || value > choices.length)
      refuse(`${name} has no C${digits}. Its choices are C1 to C${choices.length}.`);
  } else if (number) {
    if (isChoice) refuse(`${name} takes a number, and has no choices. Write ${name} ${sign} ${digits}.`);
    if (value < number.min || value > number.max)
      refuse(`${name} takes a number from ${number.min} to ${number.max}, and not ${digits}.`);
  } else refuse(`${name} is answered in the caller's own words, which a rule cannot compare.`);
  return { question, sign: sign as Comparison["sign"], value };
}

function canHold(all: Comparison[], questions: readonly Question[]): boolean {
  return [...Map.groupBy(all, ({ question }) => questions[question] as Question)].every(([question, own]) =>
    answersTo(question, own).some((answer) => own.every((it) => holds(it, answer))),
  );
}

export function readRule(written: string, questions: readonly Question[]): Rule {
  if (written.length > MAX_RULE_LENGTH) refuse(`A rule can have at most ${MAX_RULE_LENGTH} characters.`);
  const [, condition = "", number] =
    /^(.+)=>(?:SKIPTOQ(\d+)|(?:SKIPTO)?END)$/.exec(plainly(written)) ??
    refuse(`"${written}" is not a rule. ${FORM}`);
  const anyOf = condition.split("OR").map((all) => all.split("AND").map((it) => comparisonOf(it, questions)));
  const named = anyOf.flat().map(({ question }) => question);
  if (named.length > MAX_COMPARISONS) refuse(`A rule can have at most ${MAX_COMPARISONS} comparisons.`);
  const after = Math.max(...named);
  const to = number === undefined ? questions.length : questionAt(number, questions);
  if (to <= Math.min(...named)) refuse(`It goes back to Q${to + 1}. A rule can only skip forwards.`);
  if (to <= after)
    refuse(`It skips to Q${to + 1}, but depends on Q${after + 1}, which is not answered by then.`);
  if (!anyOf.every((all) => canHold(all, questions)))
    refuse("No answer fits all that it asks of one question. For either of two answers, use OR.");
  return { anyOf, after, to };
}
