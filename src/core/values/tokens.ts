import type { Locale } from "../language.ts";
import { endOfCorrection } from "./corrections.ts";
import { textOf } from "./transcript.ts";

/** Longer text is not searched, so that no input is slow. */
const MAX_TEXT = 1_000;

/** A word of a transcript. Unlike `wordsOf`, it keeps the case and punctuation, which spelling depends on. */
export interface Token {
  /** In lower case, without accents or apostrophes. */
  word: string;
  raw: string;
  /** What stands between it and the token before. */
  gap: string;
  /** Punctuation sets it off from the token before. */
  pause: boolean;
  start: number;
  end: number;
}

export const setOf = (words: string): ReadonlySet<string> => new Set(words.trim().split(/\s+/));

const UNDECOMPOSED: Record<string, string> = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i" };

/** Lower case without accents or apostrophes. Marks that are letters in their own script stay. */
export function fold(text: string): string {
  return text
    .toLowerCase()
    .normalize("NFD")
    .replace(/[\u0300-\u036f]|['’]/g, "")
    .replace(/[ßæœøłđı]/g, (letter) => UNDECOMPOSED[letter] ?? letter)
    .normalize("NFC");
}

/** What a model sent, as text that can be searched. It is empty for text that is too long. */
export function searchableText(raw: unknown): string {
  const text = textOf(raw);
  return text.length > MAX_TEXT ? "" : text.normalize("NFC");
}

export function tokensOf(text: string): Token[] {
  let end = 0;
  return [...text.matchAll(/\bx[- ]ray\b|[\p{L}\p{M}\d]+(?:['’][\p{L}\p{M}]+)*/giu)].map((match) => {
    const [raw] = match;
    const gap = text.slice(end, match.index);
    end = match.index + raw.length;
    const word = fold(raw).replace(/[- ]/, "");
    return { word, raw, gap, pause: /[,;:.!?…—]/.test(gap), start: match.index, end };
  });
}

/** Where the replacement would start, if words such as "sorry, I mean" start at `at`. */
export const correctedAt = (tokens: readonly Token[], at: number, locale: Locale): number | undefined =>
  endOfCorrection(
    tokens.map(({ word }) => word),
    at,
    locale,
  );

/** Where `phrase` ends, if it starts at `at` and no punctuation breaks it. */
export function endOf(tokens: readonly Token[], at: number, phrase: string): number | undefined {
  const words = phrase.split(" ");
  const found = words.every((word, n) => tokens[at + n]?.word === word && !(n > 0 && tokens[at + n]?.pause));
  return found ? at + words.length : undefined;
}

/** Where the longest of the phrases that start at `at` ends. */
export function endOfAny(
  tokens: readonly Token[],
  at: number,
  phrases: readonly string[],
): number | undefined {
  const first = tokens[at]?.word ?? " ";
  const ends = phrases.flatMap((phrase) =>
    phrase.startsWith(first) ? (endOf(tokens, at, phrase) ?? []) : [],
  );
  return ends.length > 0 ? Math.max(...ends) : undefined;
}

// An English "no" answers a question. A Spanish one also negates the verb after it.
export const NEGATIONS: Record<Locale, ReadonlySet<string>> = {
  en: setOf("not isnt wasnt aint dont never except"),
  es: setOf("no nunca ni tampoco excepto"),
};

/** Whether a negation stands shortly before `at`, in the same clause. */
export function negatedAt(tokens: readonly Token[], at: number, locale: Locale): boolean {
  for (let before = at - 1; before >= Math.max(0, at - 4) && !tokens[before + 1]?.pause; before--) {
    if (NEGATIONS[locale].has(tokens[before]?.word ?? "")) return true;
  }
  return false;
}
