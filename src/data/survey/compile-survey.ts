import { type Language, type Locale, languageFor } from "../../core/language.ts";
import { fill } from "../../core/template.ts";
import type { FlowData } from "../flow-shape.ts";
import { keptField, remembered, routesOf } from "./routes.ts";
import { type Answer, answersTo, type Rule } from "./rule.ts";
import { choicesOf } from "./survey-problems.ts";
import type { Question, Survey } from "./survey-shape.ts";

const END = "completed";
const PERSONA =
  "You take a survey by phone. Keep to the questions, stay neutral, and never suggest an answer.";

const WORDS: Record<Locale, { closing: string; skip: string[] }> = {
  en: {
    closing: "That was the last question. Thank you, and goodbye.",
    skip: ["skip this", "next question"],
  },
  es: {
    closing: "Esa fue la última pregunta. Gracias y adiós.",
    skip: ["omitir esto", "siguiente pregunta"],
  },
};

export const questionId = (at: number): string => `q${at + 1}`;

interface Plan {
  language: Language;
  rules: Rule[];
  kept: Set<number>;
  stateAt(question: number): string;
}

/** One way to answer a question. */
interface Reply {
  name: string;
  action: NonNullable<FlowData["actions"]>[string];
  /** How to give it by key. */
  help?: string;
  /** An expression for what `context.answers` keeps. */
  recorded?: string;
  /** What the rules compare. It is left out where that is `event.answer`. */
  answer?: Answer;
}

function skipping(at: number, key: string, { language }: Plan): Reply {
  return {
    name: `Q${at + 1}_SKIP`,
    action: { description: "The caller would rather not answer", phrases: WORDS[language.locale].skip, key },
    help: fill(language.lines.keyToSkip, { key: key === "*" ? language.lines.star : key }, language),
    answer: null,
  };
}

function repliesTo(question: Question, at: number, plan: Plan): Reply[] {
  const { language, rules } = plan;
  const given = { name: `Q${at + 1}_ANSWER`, recorded: "event.answer" };
  if (question.open) {
    const description = "The caller answered. Pass on their own words";
    return [
      { ...given, action: { description, params: { answer: "text" } }, answer: null },
      skipping(at, "9", plan),
    ];
  }
  if (question.number) {
    const compared = rules.flatMap(({ anyOf }) => anyOf.flat()).filter((it) => it.question === at);
    const examples = answersTo(question, compared).flatMap((it) => (it === null ? [] : String(it)));
    const params = { answer: { type: "integer" as const, ...question.number, examples } };
    const action = { description: "The caller gave a number", params };
    return [{ ...given, action, help: language.lines.keyThenPound }, skipping(at, "*", plan)];
  }
  return choicesOf(question).map(({ text, phrases }, choice) => {
    const key = String(choice + 1);
    return {
      name: `Q${at + 1}_C${key}`,
      action: { description: `The caller chose "${text}"`, phrases, key },
      help: fill(language.lines.keyFor, { option: text, key }, language),
      recorded: JSON.stringify(text),
      answer: choice + 1,
    };
  });
}

function transitionsOf({ recorded, answer }: Reply, at: number, { rules, kept, stateAt }: Plan) {
  const assign = {
    ...(recorded && { [`answers.${questionId(at)}`]: recorded }),
    ...(kept.has(at) && { [keptField(at)]: answer === undefined ? "event.answer" : answer }),
  };
  return routesOf(rules, at, answer).map(({ to, ...guard }) => ({
    ...guard,
    target: stateAt(to),
    actions: { assign },
  }));
}

/** What one question adds to the flow. */
function partOf(question: Question, at: number, plan: Plan) {
  const replies = repliesTo(question, at, plan);
  const on = replies.map((reply) => [reply.name, transitionsOf(reply, at, plan)] as const);
  return {
    words: [question.text, ...replies.flatMap(({ help }) => help ?? [])],
    actions: Object.fromEntries(replies.map(({ name, action }) => [name, action])),
    on: Object.fromEntries(on),
    invariants: on.flatMap(([name, transitions]) => {
      const leadsTo = [...new Set(transitions.map(({ target }) => target))];
      return leadsTo.some((it) => it !== plan.stateAt(at + 1))
        ? { in: questionId(at), on: name, leadsTo }
        : [];
    }),
  };
}

/** The flow document that a survey stands for. */
export function compileSurvey(survey: Survey, rules: Rule[]): FlowData {
  const { questions, rules: _, intro, closing, verbatim, ...heading } = survey;
  const plan: Plan = {
    language: languageFor(survey.locale ?? "en", { timeZone: "UTC", lines: survey.lines }),
    rules,
    kept: remembered(rules),
    stateAt: (at) => (at < questions.length ? questionId(at) : END),
  };
  const parts = questions.map((question, at) => partOf(question, at, plan));
  const states = parts.map(({ words, on }, at) => [
    questionId(at),
    { meta: { [verbatim ? "say" : "prompt"]: words.join(" ") }, on },
  ]);
  return {
    persona: PERSONA,
    ...heading,
    context: { answers: {}, ...Object.fromEntries([...plan.kept].map((at) => [keptField(at), null])) },
    actions: Object.assign({}, ...parts.map(({ actions }) => actions)),
    invariants: parts.flatMap(({ invariants }) => invariants),
    machine: {
      ...(intro && { entry: { say: intro } }),
      initial: questionId(0),
      states: {
        ...Object.fromEntries(states),
        [END]: { type: "final", meta: { say: closing ?? WORDS[plan.language.locale].closing } },
      },
    },
  };
}
