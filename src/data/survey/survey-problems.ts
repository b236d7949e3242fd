import { pathsIn } from "../../core/template.ts";
import { wordsOf } from "../../core/words.ts";
import type { Site } from "../site.ts";
import type { Question, Survey } from "./survey-shape.ts";

export interface Choice {
  text: string;
  /** All the ways to say it, its text first. */
  phrases: string[];
}

export function choicesOf({ choices = [] }: Question): Choice[] {
  return choices.map((it) =>
    typeof it === "string"
      ? { text: it, phrases: [it] }
      : { text: it.text, phrases: [it.text, ...it.phrases] },
  );
}

const MAX_CHOICE_LENGTH = 200;

function fieldProblems(text = ""): string[] {
  return pathsIn(text).map(
    (path) => `{${path}} would be filled in, and a survey has no fields. Leave out the braces.`,
  );
}

function checkChoices(question: Question, site: Site): void {
  const said = new Map<string, number>();
  for (const [at, { text, phrases }] of choicesOf(question).entries()) {
    const here = site.at(at);
    here.report(fieldProblems(text));
    if (text.length > MAX_CHOICE_LENGTH)
      here.report([`A choice can have at most ${MAX_CHOICE_LENGTH} characters.`]);
    for (const phrase of phrases) {
      const words = wordsOf(phrase).join(" ");
      const first = said.get(words) ?? at;
      if (!words) here.report([`"${phrase}" has no words to say.`]);
      else if (first !== at) here.report([`"${phrase}" sounds the same as C${first + 1}.`]);
      said.set(words, first);
    }
  }
}

export function checkSurvey(survey: Survey, site: Site): void {
  for (const key of ["intro", "closing"] as const) site.at(key).report(fieldProblems(survey[key]));
  site.at("questions").each(survey.questions, (question, here) => {
    here.at("text").report(fieldProblems(question.text));
    const { choices, number, open } = question;
    if ([choices, number, open].filter(Boolean).length !== 1)
      here.report(['A question has exactly one of "choices", "number" and "open: true".']);
    if (number && number.min >= number.max) here.at("number").report(["min must be below max."]);
    checkChoices(question, here.at("choices"));
  });
}
