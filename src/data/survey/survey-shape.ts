import { z } from "zod";
import { heading } from "../flow-shape.ts";
import { MAX_QUESTIONS, MAX_RULES } from "../limits.ts";
import { noted, text, texts } from "../shape-parts.ts";

const choice = z.union([text, z.strictObject({ text, phrases: texts })]);

const question = z.strictObject({
  text,
  choices: noted(
    z.array(choice).min(2, "needs two or more").max(9, "can have at most 9, one for each key"),
    "Keys 1 to 9 choose.",
  ).optional(),
  number: noted(
    z.strictObject({ min: z.int().min(0), max: z.int().min(1).max(999_999_999) }),
    "It is answered with a whole number, and has no choices.",
  ).optional(),
  open: noted(z.literal(true), "It is answered in the caller's own words, and has no choices.").optional(),
});

export const surveyShape = heading.extend({
  intro: text.optional(),
  closing: text.optional(),
  verbatim: noted(z.boolean(), "Questions are spoken word for word, and no model rewords them.").optional(),
  questions: z.array(question).min(1).max(MAX_QUESTIONS),
  rules: noted(
    z.array(z.string()).max(MAX_RULES),
    "Such as Q1 = C2 => SKIP TO Q3, or Q1 != C1 AND Q2 > 6 => END.",
  ).optional(),
});

export type Question = z.infer<typeof question>;
export type Survey = z.infer<typeof surveyShape>;
