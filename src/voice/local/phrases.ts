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

/** Words that may stand beside a yes without changing it. */
const POLITE = wordsOf(
  "please thanks thank you that thats it its is all i the terms fee um uh oh well and sounds good fine",
);

export function variantsOf(phrase: string): readonly string[] {
  return VARIANTS.get(phrase.toLowerCase()) ?? [phrase];
}

/** The longest of `phrases` that the words contain, as its words. */
export function matchPhrase(words: readonly string[], phrases: readonly string[]): string[] | undefined {
  const said = phrases
    .flatMap(variantsOf)
    .filter((phrase) => (NO.includes(phrase) ? findPhrase(words, phrase) >= 0 : affirms(words, phrase)));
  if (said.length === 0) return undefined;
  // "Yes, but make it fifty" is no agreement. A yes counts only when nothing else is said with it.
  if (phrases.some((phrase) => variantsOf(phrase) === YES)) {
    const harmless = new Set([...POLITE, ...said.flatMap(wordsOf)]);
    const asksBack = words[0] === "is";
    if (asksBack || !words.every((word) => harmless.has(word))) return undefined;
  }
  return said.map(wordsOf).sort((a, b) => b.length - a.length)[0];
}
