import { type Language, type Locale, languageFor } from "../../core/language.ts";
import { fill } from "../../core/template.ts";
import type { FlowData } from "../flow-shape.ts";
import type { StateData } from "../machine-shape.ts";
import type { Site } from "../site.ts";
import { choiceField, remembered, routesOf } from "./routes.ts";
import { type Rule, readRule } from "./rule.ts";
import { checkSurvey, choicesOf } from "./survey-problems.ts";
import type { Question, Survey } from "./survey-shape.ts";

const END = "completed";
const SKIP_KEY = "9";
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

/** What one question adds to the flow. */
interface Part {
  words: string[];
  actions: NonNullable<FlowData["actions"]>;
  on: NonNullable<StateData["on"]>;
  invariants: NonNullable<FlowData["invariants"]>;
}

const answering = (at: number, answer: string): string =>
  `context.answers + {"${questionId(at)}": ${answer}}`;

function openPart({ text }: Question, at: number, { language, stateAt }: Plan): Part {
  const [answer, skip] = [`Q${at + 1}_ANSWER`, `Q${at + 1}_SKIP`];
  const target = stateAt(at + 1);
  return {
    words: [text, fill(language.lines.keyToSkip, { key: SKIP_KEY }, language)],
    actions: {
      [answer]: { description: "The caller answered. Pass on their own words", params: { answer: "text" } },
      [skip]: {
        description: "The caller would rather not answer",
        phrases: WORDS[language.locale].skip,
        key: SKIP_KEY,
      },
    },
    on: {
      [answer]: { target, actions: { assign: { answers: answering(at, "event.answer") } } },
      [skip]: target,
    },
    invariants: [],
  };
}

function closedPart(question: Question, at: number, { language, rules, kept, stateAt }: Plan): Part {
  const part: Part = { words: [question.text], actions: {}, on: {}, invariants: [] };
  for (const [choice, { text, phrases }] of choicesOf(question).entries()) {
    const [name, key] = [`Q${at + 1}_C${choice + 1}`, String(choice + 1)];
    const routes = routesOf(rules, at, choice);
    const assign = {
      answers: answering(at, JSON.stringify(text)),
      ...(kept.has(at) && { [choiceField(at)]: choice + 1 }),
    };
    part.words.push(fill(language.lines.keyFor, { option: text, key }, language));
    part.actions[name] = { description: `The caller chose "${text}"`, phrases, key };
    part.on[name] = routes.map(({ to, ...guard }) => ({
      ...guard,
      target: stateAt(to),
      actions: { assign },
    }));
    if (routes.some(({ to }) => to !== at + 1))
      part.invariants.push({
        in: stateAt(at),
        on: name,
        leadsTo: [...new Set(routes.map(({ to }) => stateAt(to)))],
      });
  }
  return part;
}

/** The flow document that a survey stands for. It is of use only if no fault has been reported at `site`. */
export function compileSurvey(survey: Survey, site: Site): FlowData {
  const { questions, rules: written, intro, closing, verbatim, ...heading } = survey;
  checkSurvey(survey, site);
  const rules = site
    .at("rules")
    .each(written, (it, here) => here.attempt(() => readRule(it, questions)) ?? [])
    .flat();
  const plan: Plan = {
    language: languageFor(survey.locale ?? "en", { timeZone: "UTC" }),
    rules,
    kept: remembered(rules),
    stateAt: (at) => (at < questions.length ? questionId(at) : END),
  };
  const parts = questions.map((question, at) => (question.open ? openPart : closedPart)(question, at, plan));
  const states = parts.map(({ words, on }, at) => [
    questionId(at),
    { meta: { [verbatim ? "say" : "prompt"]: words.join(" ") }, on },
  ]);
  return {
    persona: PERSONA,
    ...heading,
    context: { answers: {}, ...Object.fromEntries([...plan.kept].map((at) => [choiceField(at), 0])) },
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
