import type { Json } from "../json.ts";
import type { Language, Locale } from "../language.ts";
import { madeOf } from "../phrases.ts";
import { FILLERS } from "./common-words.ts";
import { correctedAt, NEGATIONS, tokensOf } from "./tokens.ts";
import type { Setting, Value } from "./value.ts";

const MAX_PARTS = 64;
/** The most parts in one item: a code that is spelt with a comma after each character. */
const MAX_SPAN = 32;

/** People say these twice over: "Tuesday, March 4th", "Ruiz, R U I Z". */
const RESTATED = new Set(["date", "time", "name"]);

type Read = (words: string) => Json | undefined;

interface Span {
  raw: Json | undefined;
  /** The same for two spans that mean the same, and undefined for one that is no value. */
  meaning: string | undefined;
}

function spanFrom(raw: Json | undefined, item: Value, setting: Setting): Span {
  const parsed = raw === undefined ? undefined : item.parse(raw, setting);
  return { raw, meaning: parsed?.ok ? JSON.stringify(parsed.value) : parsed?.question };
}

/** Where each part between commas and "and" starts and ends. The comma of "1,250" parts nothing. */
function partsOf(text: string, item: Value, { phrases }: Language): [start: number, end: number][] {
  const and = /\p{Ll}/u.test(text) ? "and|y|e(?= [hH]?[iIí])" : "AND|Y";
  const comma = item.kind === "date" ? ",(?! ?\\d{4})" : "(?<!\\d),|,(?!\\d)";
  const parts: [number, number][] = [];
  let start = 0;
  for (const match of text.matchAll(new RegExp(`(?:${comma}|;)\\s*(?:(?:${and}) )?| (?:${and}) |$`, "g"))) {
    parts.push([start, match.index]);
    start = match.index + match[0].length;
  }
  return parts.filter((part) => text.slice(...part).trim() && !madeOf(text.slice(...part), phrases.polite));
}

/** It is not known how far a "not", an "or" or a "sorry, I mean" reaches. An opening "no," reaches nowhere. */
export function isDoubtful(text: string, item: Value, locale: Locale): boolean {
  if (item.kind === "text") return false;
  const tokens = tokensOf(text);
  const start = tokens.findIndex(({ word }) => !FILLERS.has(word));
  return tokens.some(({ word, raw, pause }, at) => {
    const mended = pause && start >= 0 && at > start ? correctedAt(tokens, at, locale) : undefined;
    return (
      (NEGATIONS[locale].has(word) && !tokens[at + 1]?.pause) ||
      word === "or" ||
      (raw === "o" && item.options) ||
      (word === "but" && /^(?:anything|everything|all|day)$/.test(tokens[at - 1]?.word ?? "")) ||
      // In a spelling, "o" and "u" are letters.
      (mended !== undefined && mended < tokens.length && word.length > 1)
    );
  });
}

/**
 * Splits words into items. A comma or an "and" may also be within one ("forty dollars and five cents"),
 * so parts are joined where together they are a value. `read` gives what the item's `parse` takes.
 */
export function splitItems(text: string, item: Value, setting: Setting, read: Read): Json[] | undefined {
  const parts = item.kind === "text" ? [] : partsOf(text, item, setting.language);
  if (parts.length > MAX_PARTS) return undefined;
  if (parts.length < 2) return [read(text)].filter((raw) => raw !== undefined);
  const spans = new Map<string, Span>();
  const spanOf = (from: number, to: number): Span => {
    const words = text.slice(parts[from]?.[0], parts[to - 1]?.[1]);
    const span = spans.get(words) ?? spanFrom(read(words), item, setting);
    spans.set(words, span);
    return span;
  };
  const isRival = (at: number): boolean => {
    const { raw, meaning } = spanOf(at, at + 1);
    return raw !== undefined && (meaning === undefined || !RESTATED.has(item.kind));
  };
  const isItem = (from: number, to: number): boolean => {
    const { meaning } = spanOf(from, to);
    // A type that finds its value in a sentence may pass over another item beside it.
    for (let cut = from + 1; cut < to && meaning !== undefined; cut++) {
      if (spanOf(from, cut).meaning === meaning && isRival(cut)) return false;
      if (spanOf(cut, to).meaning === meaning && isRival(cut - 1)) return false;
    }
    return meaning !== undefined;
  };
  const items: Json[] = [];
  for (let from = 0; from < parts.length; ) {
    const ends = parts.slice(from, from + MAX_SPAN).map((_, n) => from + n + 1);
    // "Savings and joint savings" is two options, though as a whole it reads as the longer.
    const to = (item.options ? ends : ends.reverse()).find((end) => isItem(from, end)) ?? from + 1;
    const { raw } = spanOf(from, to);
    if (raw !== undefined) items.push(raw);
    from = to;
  }
  return items;
}
