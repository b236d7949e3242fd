import tokenizer from "llama-tokenizer-js";
import { END_TOKEN, type Prefix } from "./moonshine.ts";
import { wordsOf } from "./wording.ts";

const ENDINGS = [
  END_TOKEN,
  ...[".", ",", "!", "?"].flatMap((mark) => tokenizer.vocabByString.get(mark) ?? []),
];

/** Gives up, with -Infinity, once the score is under `least`: most phrases cost no step of the network. */
async function scoreSpelling(start: Prefix, spelling: string, least: number): Promise<number> {
  let score = 0;
  let prefix = start;
  for (const token of tokenizer.encode(spelling, false)) {
    score += prefix.next[token] ?? -Infinity;
    if (score < least) return -Infinity;
    prefix = await prefix.extend(token);
  }
  return score + Math.log(ENDINGS.reduce((sum, token) => sum + Math.exp(prefix.next[token] ?? -Infinity), 0));
}

/** The log-probability that the audio is this phrase, or -Infinity when that is clearly under `least`. */
export async function scorePhrase(start: Prefix, phrase: string, least: number): Promise<number> {
  const lower = wordsOf(phrase).join(" ").replace(/\bi\b/g, "I");
  if (lower === "") return -Infinity;
  let probability = 0;
  for (const spelling of new Set([lower, lower.charAt(0).toUpperCase() + lower.slice(1)])) {
    probability += Math.exp(await scoreSpelling(start, spelling, least));
  }
  return Math.log(probability);
}
