import { sentencesOf } from "../../call/reading.ts";
import { fixedTexts } from "../../core/fixed-texts.ts";
import type { Flow } from "../../core/flow.ts";
import type { Locale } from "../../core/language.ts";
import { LOCAL_LOCALES } from "../local/local-model.ts";
import { inWords, VOCABULARY } from "../spanish/in-words.ts";

/** Something to record. */
export interface Piece {
  locale: Locale;
  text: string;
}

export interface Word {
  /** In small letters. */
  word: string;
  /** The spaces and punctuation up to the next word. */
  after: string;
}

const SPOKEN: Partial<Record<Locale, { inWords(text: string): string; vocabulary: readonly string[] }>> = {
  es: { inWords, vocabulary: VOCABULARY },
};

/** A text's words as they are said, so that "2" finds the recording of "dos". */
export function spokenWords({ locale, text }: Piece): Word[] {
  const spoken = (SPOKEN[locale]?.inWords(text) ?? text).toLowerCase();
  return [...spoken.matchAll(/([\p{L}\p{M}\p{N}]+)([^\p{L}\p{M}\p{N}]*)/gu)].map(
    ([, word = "", after = ""]) => ({
      word,
      after,
    }),
  );
}

/** Pieces with the same words share one recording. */
export function keyOf(locale: Locale, words: readonly Word[]): string {
  return [locale, ...words.map(({ word }) => word)].join(" ");
}

/** A required text is spoken a sentence at a time, so no piece spans two. */
function cut(template: string): string[] {
  return template
    .split(/\{[^{}]*\}/)
    .flatMap(sentencesOf)
    .map((part) => part.replace(/^[\s.,;:?!)]+/, ""));
}

/**
 * The fixed pieces of every language of these flows that the local voice lacks. None comes from a run.
 *
 * @example piecesToRecord([flow]) // [{ locale: "es", text: "cero" }, ..., { locale: "es", text: "Su cita es el" }]
 */
export function piecesToRecord(flows: readonly Flow[]): Piece[] {
  const pieces = new Map<string, Piece>();
  for (const flow of flows) {
    for (const [locale, language] of flow.languages) {
      if (LOCAL_LOCALES.includes(locale)) continue;
      for (const text of [
        ...(SPOKEN[locale]?.vocabulary ?? []),
        ...fixedTexts(flow, language).flatMap(cut),
      ]) {
        const words = spokenWords({ locale, text });
        const key = keyOf(locale, words);
        if (words.length > 0 && !pieces.has(key)) pieces.set(key, { locale, text });
      }
    }
  }
  return [...pieces.values()];
}
