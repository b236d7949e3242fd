import * as z from "zod/mini";
import type { SurveyComparison, SurveyDocument, SurveyQuestion, SurveyRule } from "../../api/survey.ts";

export const MAX_QUESTIONS = 100;
export const MAX_RULES = 200;
export const MAX_CONDITIONS = 12;
export const MIN_CHOICES = 2;
export const MAX_CHOICES = 9;

/** Names one question, choice, rule or condition wherever it is moved, and is never given to another. */
export type Id = number;
const id = z.int();

const choice = z.object({ id, text: z.string(), phrases: z.array(z.string()) });

/** It keeps what each kind needs, so that trying another kind loses nothing. */
const question = z.object({
  id,
  text: z.string(),
  kind: z.enum(["choices", "number", "open"]),
  choices: z.array(choice),
  min: z.string(),
  max: z.string(),
});

const condition = z.object({
  id,
  /** To the condition before it. `and` binds more tightly. */
  join: z.enum(["and", "or"]),
  question: id,
  sign: z.enum(["=", "!=", "<", "<=", ">", ">="]),
  /** Null until it is given. */
  answer: z.nullable(z.union([z.object({ choice: id }), z.object({ number: z.string() })])),
});

const rule = z.object({ id, conditions: z.array(condition), to: z.union([id, z.literal("end")]) });

/** A draft is read back from the browser's storage, where anything may be. */
export const draftShape = z.object({
  /** The published version that it began as. */
  base: z.nullable(z.object({ name: z.string(), version: z.int() })),
  name: z.string(),
  title: z.string(),
  intro: z.string(),
  closing: z.string(),
  verbatim: z.boolean(),
  questions: z.array(question),
  rules: z.array(rule),
  /** The keys that the builder has no control for. */
  kept: z.record(z.string(), z.json()),
  /** By id, the texts of removed questions and choices that a rule named. */
  removed: z.record(z.string(), z.string()),
  nextId: id,
});

export type Choice = z.infer<typeof choice>;
export type Question = z.infer<typeof question>;
export type Condition = z.infer<typeof condition>;
export type Rule = z.infer<typeof rule>;
export type Draft = z.infer<typeof draftShape>;

export function questionFrom({ text, choices, number, open }: SurveyQuestion, newId: () => Id): Question {
  return {
    id: newId(),
    text,
    kind: open ? "open" : number ? "number" : "choices",
    choices: (choices ?? ["", ""]).map((it) => ({
      id: newId(),
      ...(typeof it === "string" ? { text: it, phrases: [] } : it),
    })),
    min: String(number?.min ?? 0),
    max: String(number?.max ?? 10),
  };
}

/** `meanings` are the document's rules as the server reads them, so that their grammar is in one place. */
export function draftOf(document: SurveyDocument, meanings: SurveyRule[], version?: number): Draft {
  const { name, title = "", intro = "", closing = "", verbatim = false, ...rest } = document;
  const { questions: written, rules: _, ...kept } = rest;
  let nextId = 1;
  const newId = (): Id => nextId++;
  const questions = written.map((it) => questionFrom(it, newId));

  function conditionFrom({ question: position, sign, value }: SurveyComparison, at: number): Condition {
    const subject = questions[position] as Question;
    const chosen = subject.kind === "choices" ? subject.choices[value - 1] : undefined;
    const answer = chosen ? { choice: chosen.id } : { number: String(value) };
    return { id: newId(), join: at === 0 ? "or" : "and", question: subject.id, sign, answer };
  }

  const rules = meanings.map(
    ({ anyOf, to }): Rule => ({
      id: newId(),
      conditions: anyOf.flatMap((all) => all.map(conditionFrom)),
      to: questions[to]?.id ?? "end",
    }),
  );
  return {
    base: version === undefined ? null : { name, version },
    ...{ name, title, intro, closing, verbatim, questions, rules },
    kept: kept as Draft["kept"],
    removed: {},
    nextId,
  };
}

export function blankDraft(): Draft {
  return draftOf({ name: "", questions: [{ text: "" }] }, []);
}
