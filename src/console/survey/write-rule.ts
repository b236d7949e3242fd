import type { Condition, Question, Rule } from "./draft.ts";
import { type Problem, placeOf } from "./problem.ts";

const MAX_RULE_LENGTH = 200;

function comparisonOf(condition: Condition, questions: Question[]): string | Problem {
  const { id, sign, answer } = condition;
  const problem = (field: string, message: string, blank = false): Problem => ({
    place: placeOf(field, id),
    message,
    blank,
  });
  const at = questions.findIndex((it) => it.id === condition.question);
  const [question, name] = [questions[at], `Q${at + 1}`];
  if (!question) return problem("question", "Its question was removed. Choose another, or remove the rule.");
  if (question.kind === "open")
    return problem(
      "question",
      `${name} is now answered in the caller's own words, which a rule cannot compare.`,
    );
  if (question.kind === "number") {
    if (answer && "choice" in answer)
      return problem("answer", `${name} now takes a number. Give one to compare with.`);
    const digits = answer?.number.trim() ?? "";
    if (!/^\d+$/.test(digits)) return problem("answer", "Give a whole number to compare with.", !digits);
    return `${name} ${sign} ${digits}`;
  }
  if (sign !== "=" && sign !== "!=")
    return problem("sign", `${name} now has choices. Choose "is" or "is not".`);
  if (!answer) return problem("answer", "Choose an answer.", true);
  if ("number" in answer) return problem("answer", `${name} now has choices. Choose one.`);
  const choice = question.choices.findIndex((it) => it.id === answer.choice);
  if (choice < 0) return problem("answer", "Its choice was removed. Choose another, or remove the rule.");
  return `${name} ${sign} C${choice + 1}`;
}

/** The rule with the numbers that its questions and choices have now, or what must be mended first. */
export function writeRule({ id, conditions, to }: Rule, questions: Question[]): string | Problem[] {
  const comparisons = conditions.map((it) => comparisonOf(it, questions));
  const problems = comparisons.filter((it) => typeof it !== "string");
  const target = questions.findIndex((it) => it.id === to);
  if (to !== "end" && target < 0) {
    const message = "The question that it skips to was removed. Choose another, or remove the rule.";
    problems.push({ place: placeOf("to", id), message, blank: false });
  }
  if (problems.length > 0) return problems;
  const joined = conditions.map(
    ({ join }, at) => `${at > 0 ? `${join.toUpperCase()} ` : ""}${comparisons[at]}`,
  );
  const written = `${joined.join(" ")} => ${to === "end" ? "END" : `SKIP TO Q${target + 1}`}`;
  // Spaces mean nothing in a rule, but count towards its length.
  return written.length > MAX_RULE_LENGTH ? written.replaceAll(" ", "") : written;
}
