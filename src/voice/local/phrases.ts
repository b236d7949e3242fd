import { affirms, findPhrase, wordsOf } from "../../core/words.ts";

const YES = [
  "yes",
  "yeah",
  "yep",
  "sure",
  "okay",
  "ok",
  "correct",
  "right",
  "i do",
  "go ahead",
  "i agree",
  "i accept",
  "i accept the fee",
  "i accept the terms",
  "all right",
  "alright",
  "confirm",
  "of course",
];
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
const VARIANTS = new Map([
  ["yes", YES],
  ["no", NO],
  ["goodbye", GOODBYE],
]);

/** What may stand beside a yes without changing it. */
const POLITE = "please|thanks|thank you|um|uh|oh|well|thats|that is|it is|its|fine|sounds good".split("|");

/** Whether the words are these phrases, end to end, and nothing else. */
function madeOf(words: readonly string[], phrases: readonly string[]): boolean {
  const reached = new Set([0]);
  for (const at of reached) {
    for (const phrase of phrases) {
      if (findPhrase(words.slice(at), phrase) === 0) reached.add(at + wordsOf(phrase).length);
    }
  }
  return reached.has(words.length);
}

export function variantsOf(phrase: string): readonly string[] {
  return VARIANTS.get(phrase.toLowerCase()) ?? [phrase];
}

/** The longest of `phrases` that the text contains, as its words. */
export function matchPhrase(text: string, phrases: readonly string[]): string[] | undefined {
  const words = wordsOf(text);
  const said = phrases
    .flatMap(variantsOf)
    .filter((phrase) => (NO.includes(phrase) ? findPhrase(words, phrase) >= 0 : affirms(words, phrase)));
  if (said.length === 0) return undefined;
  // Neither "yes, but make it fifty" nor "is that right?" is an agreement.
  const isYes = phrases.some((phrase) => variantsOf(phrase) === YES);
  if (isYes && (text.includes("?") || !madeOf(words, [...POLITE, ...said]))) return undefined;
  return said.map(wordsOf).sort((a, b) => b.length - a.length)[0];
}
