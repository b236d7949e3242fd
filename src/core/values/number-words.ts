import type { Locale } from "../language.ts";
import { unaccented } from "./transcript.ts";

type Entry = [word: string, value: number];

const counting = (words: string, from: number, step = 1): Entry[] =>
  words.split(" ").map((word, index) => [word, from + index * step]);

const plain = (entries: readonly Entry[]): ReadonlyMap<string, number> =>
  new Map(entries.map(([word, value]) => [unaccented(word), value]));

/** The English words for 0 to 19 and for the tens. */
export const SMALL_NUMBERS: ReadonlyMap<string, number> = new Map([
  ...counting("zero one two three four five six seven eight nine", 0),
  ...counting("ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen", 10),
  ...counting("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10),
]);

export const SCALES: ReadonlyMap<string, number> = new Map([
  ["hundred", 100],
  ["thousand", 1_000],
  ["million", 1_000_000],
]);

const HUNDREDS =
  "doscientos trescientos cuatrocientos quinientos seiscientos setecientos ochocientos novecientos";
const SPANISH_SMALL: Entry[] = [
  ...counting("cero uno dos tres cuatro cinco seis siete ocho nueve", 0),
  ...counting("diez once doce trece catorce quince dieciséis diecisiete dieciocho diecinueve", 10),
  ...counting("veinte veintiuno veintidós veintitrés veinticuatro veinticinco veintiséis veintisiete", 20),
  ...counting("veintiocho veintinueve", 28),
  ...counting("veintiún veintiuna", 21, 0),
  ...counting("treinta cuarenta cincuenta sesenta setenta ochenta noventa", 30, 10),
];
const SPANISH_HUNDREDS: Entry[] = [
  ...counting("cien ciento", 100, 0),
  ...counting(HUNDREDS, 200, 100),
  ...counting(HUNDREDS.replaceAll("ientos", "ientas"), 200, 100),
];
const SPANISH_SCALES: Entry[] = [["mil", 1_000], ...counting("millón millones", 1_000_000, 0)];

/** The Spanish words for 0 to 29 and for the tens, without accents or articles. */
export const SPANISH_SMALL_NUMBERS = plain(SPANISH_SMALL);

/** Spanish for "one", and far more often for "a". */
export const ARTICLES: ReadonlySet<string> = new Set(["un", "una"]);

export const REPEATS: ReadonlyMap<string, number> = new Map(
  Object.entries({ double: 2, doble: 2, triple: 3 }),
);

/** The cardinals of both languages in lower case, with and without their accents. Articles are left out. */
export const NUMBER_WORDS: ReadonlySet<string> = new Set(
  [...SMALL_NUMBERS, ...SCALES, ...SPANISH_SMALL, ...SPANISH_HUNDREDS, ...SPANISH_SCALES].flatMap(
    ([word]) => [word, unaccented(word)],
  ),
);

type Vocabulary = Record<"small" | "hundreds" | "scales", ReadonlyMap<string, number>>;

const VOCABULARY: Record<Locale, Vocabulary> = {
  en: { small: SMALL_NUMBERS, hundreds: new Map(), scales: SCALES },
  es: {
    small: plain([...SPANISH_SMALL, ...counting("un una", 1, 0)]),
    hundreds: plain(SPANISH_HUNDREDS),
    scales: plain(SPANISH_SCALES),
  },
};

// All that follows takes words without accents.

export const isScale = (word: string | undefined, locale: Locale): boolean =>
  VOCABULARY[locale].scales.has(word ?? "");

export const isNumberWord = (word: string | undefined, locale: Locale): boolean =>
  Object.values(VOCABULARY[locale]).some((words) => words.has(word ?? ""));

export interface NumberRead {
  value: number;
  /** How many words it took. */
  used: number;
}

/** A number below 100 at the start of `words`. */
export function readSmall(words: readonly string[], locale: Locale = "en"): NumberRead | undefined {
  const { small } = VOCABULARY[locale];
  const first = small.get(words[0] ?? "");
  if (first === undefined) return undefined;
  const joins = locale === "es" ? first >= 30 && words[1] === "y" : first >= 20;
  const used = locale === "es" ? 3 : 2;
  const unit = small.get(words[used - 1] ?? "") ?? 0;
  return joins && unit >= 1 && unit <= 9 ? { value: first + unit, used } : { value: first, used: 1 };
}

/** One whole number in words. "Twelve fifty" is two numbers, and so gives nothing. */
export function readWhole(words: readonly string[], locale: Locale = "en"): number | undefined {
  if (words.length === 1 && /^\d+$/.test(words[0] ?? "")) return Number(words[0]);
  const { scales, hundreds } = VOCABULARY[locale];
  const below = (limit: number, part: readonly string[]): number => {
    const value = readWhole(part, locale) ?? limit;
    return value < limit ? value : Number.NaN;
  };
  for (const [word, scale] of [...scales].reverse()) {
    const at = words.indexOf(word);
    if (at < 0) continue;
    const head = words.slice(0, at);
    const tail = words.slice(words[at + 1] === "and" ? at + 2 : at + 1);
    const times = head.length === 0 || (locale === "en" && head.join() === "a") ? 1 : below(scale, head);
    const value = times * scale + (tail.length === 0 ? 0 : below(scale, tail));
    return Number.isNaN(value) ? undefined : value;
  }
  const hundred = hundreds.get(words[0] ?? "");
  if (hundred !== undefined) {
    if (words.length === 1) return hundred;
    return words[0] === "cien" ? undefined : hundred + below(100, words.slice(1)) || undefined;
  }
  const small = readSmall(words, locale);
  return small?.used === words.length ? small.value : undefined;
}

const MOST_WORDS = 18;

/** The longest number in words, up to `limit`, at `words[from]`. */
export function readLongest(
  words: readonly string[],
  from: number,
  locale: Locale,
  limit = Number.POSITIVE_INFINITY,
): NumberRead | undefined {
  const opens = locale === "en" && words[from] === "a" && isScale(words[from + 1], locale);
  if (!opens && !isNumberWord(words[from], locale)) return undefined;
  const continues = (word = ""): boolean => isNumberWord(word, locale) || word === "and" || word === "y";
  let most = 1;
  while (most < MOST_WORDS && continues(words[from + most])) most++;
  for (let used = most; used > 0; used--) {
    // In "March twenty two thousand five", the "two" belongs to the year.
    const robsNext = used > 1 && isScale(words[from + used], locale);
    if (robsNext || words[from + used - 1] === "and") continue;
    const value = readWhole(words.slice(from, from + used), locale);
    if (value !== undefined && value <= limit) return { value, used };
  }
  return undefined;
}
