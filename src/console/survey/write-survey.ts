import type { SurveyChoice, SurveyDocument, SurveyProblem, SurveyQuestion } from "../../api/survey.ts";
import type { Choice, Draft, Id, Question } from "./draft.ts";
import { type Problem, placeOf, WHOLE } from "./problem.ts";
import { writeRule } from "./write-rule.ts";

export interface Written {
  /** It lacks the rules that need mending, so it may be published only if there are none. */
  document: SurveyDocument;
  unmended: Problem[];
  /** Of the rules that the document has. */
  ruleIds: Id[];
}

const HEADING = ["name", "title", "intro", "closing"] as const;

const isBlank = (text: string): boolean => text.trim() === "";

function choiceOf({ text, phrases }: Choice): SurveyChoice {
  const said = phrases.filter((it) => !isBlank(it));
  return said.length > 0 ? { text, phrases: said } : text;
}

/** `Number` takes an empty text for 0. The server refuses the null that NaN is sent as. */
function numberOf(text: string): number {
  return isBlank(text) ? Number.NaN : Number(text);
}

function questionOf({ text, kind, choices, min, max }: Question): SurveyQuestion {
  if (kind === "open") return { text, open: true };
  if (kind === "number") return { text, number: { min: numberOf(min), max: numberOf(max) } };
  return { text, choices: choices.map(choiceOf) };
}

export function writeSurvey(draft: Draft): Written {
  const { name, title, intro, closing, verbatim, questions, kept } = draft;
  const all = draft.rules.map((rule) => ({ id: rule.id, written: writeRule(rule, questions) }));
  const rules = all.flatMap(({ written }) => (typeof written === "string" ? written : []));
  return {
    document: {
      name,
      ...(!isBlank(title) && { title }),
      ...(!isBlank(intro) && { intro }),
      ...(!isBlank(closing) && { closing }),
      ...(verbatim && { verbatim }),
      ...kept,
      questions: questions.map(questionOf),
      ...(rules.length > 0 && { rules }),
    },
    unmended: all.flatMap(({ written }) => (typeof written === "string" ? [] : written)),
    ruleIds: all.flatMap(({ id, written }) => (typeof written === "string" ? id : [])),
  };
}

/** Ties the server's problems with a draft to ids, so that they follow their subjects until the next answer. */
export function placeProblems(problems: SurveyProblem[], draft: Draft): Problem[] {
  const { ruleIds } = writeSurvey(draft);
  return problems.map(({ message, field, ...at }): Problem => {
    const beside = (place: string, text?: string): Problem => ({
      place,
      message,
      blank: text !== undefined && isBlank(text),
    });
    const question = draft.questions[at.question ?? -1];
    const choice = question?.choices[at.choice ?? -1];
    const rule = ruleIds[at.rule ?? -1];
    const heading = HEADING.find((it) => it === field);
    if (choice) return beside(placeOf("text", choice.id), choice.text);
    if (question && field === "number") return beside(placeOf("number", question.id));
    if (question) return beside(placeOf("text", question.id), question.text);
    if (rule) return { ...beside(placeOf("rule", rule)), message: renumbered(message, ruleIds, draft) };
    if (heading) return beside(placeOf(heading), draft[heading]);
    return beside(field === "rules" ? placeOf("rules") : WHOLE);
  });
}

/** The server has not seen the rules that need mending, and so counts the others differently. */
function renumbered(message: string, ruleIds: Id[], { rules }: Draft): string {
  return message.replace(/(?<= rule )\d+(?=, which comes first\.$)/, (number) =>
    String(rules.findIndex(({ id }) => id === ruleIds[Number(number) - 1]) + 1),
  );
}
