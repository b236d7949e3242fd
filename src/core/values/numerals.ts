import type { Locale } from "../language.ts";
import { numberTokensOf } from "./figures.ts";
import { ARTICLES, readLongest } from "./number-words.ts";
import { agreed, betweenTokens, spanOf, standsAlone } from "./transcript.ts";

const ORDINALS = new Map([
  ...`first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth
    fifteenth sixteenth seventeenth eighteenth nineteenth twentieth`
    .split(/\s+/)
    .map((word, index): [string, number] => [word, index + 1]),
  ["thirtieth", 30],
]);

/** No date or time holds a larger number. */
export const LARGEST_YEAR = 2_999;

const ordinal = (value: number): string =>
  value + ((value < 11 || value > 13 ? ["th", "st", "nd", "rd"][value % 10] : undefined) ?? "th");

function numeralAt(tokens: readonly string[], at: number, locale: Locale, limit?: number): [string, number] {
  const token = tokens[at] ?? "";
  const number = readLongest(tokens, at, locale, limit);
  if (locale === "en") {
    const [own, unit = 10] = [ORDINALS.get(token), ORDINALS.get(tokens[at + 1] ?? "")];
    if (own) return [ordinal(own), 1];
    if (number && /^(twenty|thirty)$/.test(token) && unit < 10) return [ordinal(number.value + unit), 2];
  }
  // "Oh, seven" has its comma, and "oh seven thirty" is 07:30.
  const isZero = number?.value === 0 || (locale === "en" && /^oh?$/.test(token));
  const padded = isZero ? readLongest(tokens, at + 1, locale, 9) : undefined;
  if (padded) return [`0${padded.value}`, 2];
  if (!number || (number.used === 1 && ARTICLES.has(token))) return [token, 1];
  return [String(number.value), number.used];
}

/** A transcript with its numbers in figures: "March fourth nineteen oh five" gives "march 4th 19 05". */
export function withNumerals(text: string, locale: Locale, limit?: number): string {
  const tokens = numberTokensOf(text);
  const written: string[] = [];
  for (let at = 0; at < tokens.length; ) {
    const [word, used] = numeralAt(tokens, at, locale, limit);
    written.push(word);
    at += used;
  }
  return written.join(" ");
}

/** What follows a number that counts or measures something, and so is no day, year or hour. */
export const UNITS =
  "dollars?|bucks?|cents?|percent|people|persons?|guests?|years?|months?|weeks?|days?|minutes?|dolar(?:es)?|centavos?|personas?|anos?|mes(?:es)?|semanas?|dias?|minutos?";

const POSITIONS: Record<Locale, readonly [first: string, second: string]> = {
  en: [
    "(?:1st|former|earlier|sooner)(?: 1| option)?|this 1",
    "(?:2nd|latter|later|following)(?: 1| option)?|(?:last|other) 1|1 after(?: that)?",
  ],
  es: ["primer[oa](?: opcion)?|este(?= ,|$)", "(?:segund[oa]|ultim[oa]|otr[oa]|siguiente)(?: opcion)?"],
};

/** The answer to "this or that?" that goes by position, in a line of `withNumerals`. */
export function positionIn(line: string, locale: Locale): { index: number; text: string } | undefined {
  const found = POSITIONS[locale].flatMap((source, index) => {
    const match = betweenTokens(source).exec(line);
    const span = match && spanOf(line, match.index, match.index + match[0].length);
    const refused = locale === "es" && /\bno(?! ,)\b/.test(line);
    return span && !refused && standsAlone(span, locale) ? [{ index, text: span.text }] : [];
  });
  return agreed(found);
}
