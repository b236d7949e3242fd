import { ENGLISH, type Phrases, SPANISH } from "./phrases.ts";
import { type Lines, SPANISH_LINES, STOCK_LINES } from "./stock-lines.ts";
import { listOf } from "./words.ts";

export const LOCALES = ["en", "es"] as const;

export type Locale = (typeof LOCALES)[number];

/** A flow's texts in another language, each under the text that it replaces. A phrase may have several. */
export type Translations = Readonly<Record<string, string | readonly string[]>>;

/** How a flow speaks and listens in one locale. */
export interface Language {
  locale: Locale;
  /** The IANA zone in which "tomorrow" is resolved. */
  timeZone: string;
  lines: Lines;
  phrases: Phrases;
  /** The flow's own text in this language, or as it is when it has no translation. */
  translate(text: string): string;
  /** The texts that have a translation. */
  translated: readonly string[];
  /** Every translation of a phrase, the first one first. */
  synonyms(phrase: string): readonly string[];
  list(items: readonly string[], joiner: "and" | "or"): string;
}

interface BuiltIn {
  /** In English, for a model. */
  name: string;
  /** What a caller may call it, in any language. */
  names: readonly string[];
  lines: Lines;
  phrases: Phrases;
  /** For the phrases that every flow may use. */
  translations: Translations;
  list: Language["list"];
}

function spanishList(items: readonly string[], joiner: "and" | "or"): string {
  const last = items.at(-1) ?? "";
  const word =
    joiner === "and" ? (/^h?[ií](?![aeo])/i.test(last) ? "e" : "y") : /^(h?o|8)/i.test(last) ? "u" : "o";
  return items.length < 2 ? last : `${items.slice(0, -1).join(", ")} ${word} ${last}`;
}

export const BUILT_IN: Readonly<Record<Locale, BuiltIn>> = {
  en: {
    name: "English",
    names: ["English", "inglés", "ingles"],
    lines: STOCK_LINES,
    phrases: ENGLISH,
    translations: {},
    list: listOf,
  },
  es: {
    name: "Spanish",
    names: ["español", "Spanish", "espanol", "castellano"],
    lines: SPANISH_LINES,
    phrases: SPANISH,
    translations: {
      yes: "sí",
      no: "no",
      goodbye: "adiós",
      none: ["ninguno", "ninguna"],
      skip: ["omitir", "omítalo"],
    },
    list: spanishList,
  },
};

interface Own {
  timeZone: string;
  /** Left out for the language that the flow is written in. */
  translations?: Translations;
  lines?: Partial<Lines>;
  phrases?: Partial<Phrases>;
}

/** A line or phrase that the flow has added counts in another language only once it is translated. */
export function languageFor(locale: Locale, own: Own): Language {
  const { lines, phrases, translations, list } = BUILT_IN[locale];
  const known = new Map(Object.entries({ ...translations, ...own.translations }));
  const synonyms = (phrase: string): readonly string[] => [known.get(phrase) ?? phrase].flat();
  const translate = (text: string): string => synonyms(text)[0] ?? text;
  const applies = (text: string | undefined): text is string =>
    text !== undefined && (!own.translations || known.has(text));
  const ownLines = Object.entries(own.lines ?? {}).flatMap(([name, text]) =>
    applies(text) ? [[name, translate(text)]] : [],
  );
  const all = { ...phrases };
  for (const kind of Object.keys(phrases) as (keyof Phrases)[])
    all[kind] = [...phrases[kind], ...(own.phrases?.[kind] ?? []).filter(applies).flatMap(synonyms)];
  return {
    locale,
    timeZone: own.timeZone,
    lines: { ...lines, ...Object.fromEntries(ownLines) },
    phrases: all,
    translate,
    translated: [...known.keys()],
    synonyms,
    list,
  };
}

/** For a value that is used outside any flow. */
export const PLAIN_ENGLISH: Language = languageFor("en", { timeZone: "UTC" });
