import type { Locale } from "../language.ts";

export const MAX_TURN = 2_000;

/** Transcribers are careless with accents, so "miércoles" is compared as "miercoles". */
export const unaccented = (text: string): string => text.normalize("NFD").replace(/\p{M}/gu, "");

/** A model may send a number where a string was asked for. */
export const textOf = (raw: unknown): string =>
  typeof raw === "string" || typeof raw === "number" ? String(raw).trim() : "";

/**
 * Plain words, numerals and pauses: "March 4th, at 3 p.m." gives `march 4th , at 3 pm`.
 * A text longer than any spoken turn gives none.
 */
export function tokensOf(text: string): string[] {
  if (text.length > MAX_TURN) return [];
  const tokens = unaccented(text)
    .toLowerCase()
    .replace(/['’]/g, "")
    .replace(/[\u2010-\u2015\u2212]/g, "-")
    .replace(/(?<!\p{L})([ap])\.? ?m(?!\p{L})\.?/gu, " $1m ")
    .replace(/(?<=\d)(?:\.?[º°]|e?ro\b)/g, "")
    .match(/\$?(?:\d+(?:[.,:/-]\d+)*|(?<![\p{L}.])\.\d+)(?:(?:st|nd|rd|th)\b)?|\p{L}+|[,.;?!+]/gu);
  return (tokens ?? []).map((token) => (/^[.;?!]$/.test(token) ? "," : token));
}

/** Something found in a transcript, with the tokens on each side of it, all joined by spaces. */
export interface Span {
  before: string;
  text: string;
  after: string;
}

export const spanOf = (line: string, start: number, end: number): Span => ({
  before: line.slice(0, start).trim(),
  text: line.slice(start, end),
  after: line.slice(end).trim(),
});

export const spanOfTokens = (tokens: readonly string[], start: number, end: number): Span => ({
  before: tokens.slice(0, start).join(" "),
  text: tokens.slice(start, end).join(" "),
  after: tokens.slice(end).join(" "),
});

const NEGATION: Record<Locale, Record<"before" | "after" | "newClause", RegExp>> = {
  en: {
    before:
      /\b(?:(?<!why )not(?! sure)|dont(?! mind| know)|never|cant|cannot|wont|isnt|wasnt|except|neither|anything but|day but|time but|other than|instead of)(?: \S+){0,5}$/,
    after: /^(?:doesnt|wont|isnt|does not|will not|is not|is no|is wrong|i cant(?! remember| recall))\b/,
    newClause: /,|(?<!anything |day |time )\b(?:but|so|and|its|about)\b/,
  },
  es: {
    before:
      /\b(?:(?<!por que )no(?! se\b)|ni|nunca|tampoco|excepto|salvo|(?:dia|hora|cualquiera|todos?|todas) menos|vez del?|lugar del?)(?: \S+){0,5}$/,
    after: /^(?:no(?! hay problema)|tampoco)\b/,
    newClause: /,|\b(?:pero|sino|y|mejor)\b/,
  },
};

/** "I can't do Tuesday" and "el martes no", but not "no, el martes". */
export function isNegated(span: Span, locale: Locale): boolean {
  const { before, after, newClause } = NEGATION[locale];
  return before.test(span.before.split(newClause).at(-1)?.trim() ?? "") || after.test(span.after);
}

const FILLERS: Record<Locale, string> = {
  en: `a about actually ah and around at be best better can could do er fine for go good great guess
    how i id if ill in is it its just lets like make maybe me mean meant no of oh ok okay on only perfect perhaps please
    possible prefer right said say so sorry sounds sure take thank thanks that thats the then think try uh um want was well
    what will with work works would yeah yep yes you`,
  es: `a ah al bien bueno claro con creo de decir del digo eh el en entonces es esta este favor fue gracias gustaria la las luego
    me mejor no ok para parece perdon perfecto por porfa prefiero puede pues que quiero quise refiero ser seria si sirve solo
    tal va vale viene y`,
};

/** Whether the caller said little but this. `also` has further words that do not count. */
export function standsAlone({ before, after }: Span, locale: Locale, also = ""): boolean {
  const fillers = new Set(["", ",", ...`${FILLERS[locale]} ${also}`.split(/\s+/)]);
  return `${before} ${after}`.split(" ").every((word) => fillers.has(word));
}

/** The one thing that all the items say. */
export const agreed = <T>(items: readonly T[]): T | undefined =>
  new Set(items).size === 1 ? items[0] : undefined;

/** A pattern that starts and ends between tokens. */
export const betweenTokens = (source: string, flags = ""): RegExp =>
  new RegExp(`(?<!\\S)(?:${source})(?!\\S)`, flags);
