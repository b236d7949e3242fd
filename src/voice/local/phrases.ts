import { BUILT_IN, type Locale } from "../../core/language.ts";
import { ENGLISH, isQuestion, madeOf, SPANISH } from "../../core/phrases.ts";
import { affirms, findPhrase, wordsOf } from "../../core/words.ts";

// A bare "right" takes an ordinary action, although it is no evidence of consent.
const YES = [...ENGLISH.yes, "right"];
const NO = ["no", "nope", "wrong", "incorrect", "not right", "not correct", "i dont", "i do not", "decline"];
const GOODBYE = [
  "goodbye",
  "good bye",
  "good by",
  "goodby",
  "bye",
  "thats all",
  "that is all",
  "nothing else",
  "im done",
  "i am done",
  "hang up",
];
const list = (text: string): string[] => text.split(", ");

const ANSWERS: Record<Locale, Record<"yes" | "no" | "goodbye", readonly string[]>> = {
  en: { yes: YES, no: NO, goodbye: GOODBYE },
  es: {
    yes: SPANISH.yes,
    no: list("no, incorrecto, no es correcto, para nada"),
    goodbye: list("adiós, adios, hasta luego, eso es todo, nada más, nada mas"),
  },
};

/** A view has "yes", "no" and "goodbye" in its own language, and each stands for its everyday variants. */
export function variantsOf(phrase: string, locale: Locale = "en"): readonly string[] {
  return Object.values(ANSWERS[locale]).find(([first]) => first === phrase.toLowerCase()) ?? [phrase];
}

/** Whether `phrases` has a goodbye and the text is one, as "no, that's all, thanks" is in spite of its no. */
export function isFarewell(text: string, phrases: readonly string[], locale: Locale): boolean {
  const { no, goodbye } = ANSWERS[locale];
  const beside = [...no, ...BUILT_IN[locale].phrases.polite];
  const offered = phrases.some((phrase) => variantsOf(phrase, locale) === goodbye);
  return offered && madeOf(text, [...goodbye, ...beside]) && !madeOf(text, beside);
}

/** The longest of `phrases` that the text contains, as its words. */
export function matchPhrase(
  text: string,
  phrases: readonly string[],
  locale: Locale = "en",
): string[] | undefined {
  const words = wordsOf(text);
  const { yes, no } = ANSWERS[locale];
  const said = phrases
    .flatMap((phrase) => variantsOf(phrase, locale))
    .filter((phrase) => (no.includes(phrase) ? findPhrase(words, phrase) >= 0 : affirms(words, phrase)))
    .filter(
      (phrase) =>
        locale !== "es" ||
        ["no quiero", "no"].every((it) => findPhrase(words, `${it} ${phrase}`) < 0 || /\bno,/i.test(text)),
    );
  if (said.length === 0) return undefined;
  // Neither "yes, but make it fifty" nor "is that right?" is an agreement.
  const isYes = phrases.some((phrase) => variantsOf(phrase, locale) === yes);
  if (isYes && (isQuestion(text) || !madeOf(text, [...BUILT_IN[locale].phrases.polite, ...said])))
    return undefined;
  return said.map(wordsOf).sort((a, b) => b.length - a.length)[0];
}
