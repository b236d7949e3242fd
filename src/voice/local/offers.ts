import type { Json } from "../../core/json.ts";
import type { Language, Locale } from "../../core/language.ts";
import { madeOf } from "../../core/phrases.ts";
import { fill } from "../../core/template.ts";
import { dateMentions } from "../../core/values/date-mentions.ts";
import { LARGEST_YEAR, withNumerals } from "../../core/values/numerals.ts";
import { time } from "../../core/values/time.ts";
import { timeMentions } from "../../core/values/time-mentions.ts";
import type { Value } from "../../core/values/value.ts";
import { wordsOf } from "../../core/words.ts";

type Menu = NonNullable<Value["menu"]>;

const list = (text: string): string[] => text.split(", ");

const WORDS: Record<Locale, { places: RegExp[]; last: RegExp; more: string[]; around: string[] }> = {
  en: {
    places: [/^(?:first|earliest)$/, /^second$/, /^third$/],
    last: /^last$/,
    more: list("others, other, more, else, later, none, neither"),
    around: list(
      "the, one, ones, option, options, time, times, of, those, them, any, anything, something, what, are, there, do, " +
        "you, have, i, i'll, i'd, will, take, want, like, no, yes, um, uh, please, thanks",
    ),
  },
  es: {
    places: [/^primer[oa]?$/, /^segund[oa]$/, /^tercer[oa]?$/],
    last: /^[uú]ltim[oa]$/,
    more: list("otras, otros, más, mas, más tarde, ninguna, ninguno"),
    around: list(
      "el, la, las, opción, opciones, horas, de, esas, esos, tiene, hay, algo, quiero, prefiero, no, sí, por favor, gracias",
    ),
  },
};

export const OFFER_PHRASES = list("the first one, the second one, the third one, the last one, others");

const TIME = time();

function pageIn({ items, pageSize }: Menu, page: number): Menu["items"] {
  const first = (page % Math.ceil(items.length / pageSize)) * pageSize;
  return items.slice(first, first + pageSize);
}

export function asksForMore(text: string, { locale }: Language): boolean {
  const { more, around } = WORDS[locale];
  return madeOf(text, [...more, ...around]) && !madeOf(text, around);
}

/** The question for a later page of offers. After the last comes the first. */
export function offerQuestion(menu: Menu, page: number, language: Language): string {
  const shown = pageIn(menu, page);
  const more = shown.at(-1) === menu.items.at(-1) ? [] : [language.lines.otherOffers];
  const offers = language.list([...shown.map(({ words }) => words), ...more], "or");
  return fill(language.lines.askOffer, { offers }, language);
}

/** The place on the page that the words are, and nothing else. The last is -1. */
export function placeIn(text: string, { locale }: Language): number | undefined {
  const { places, last, around } = WORDS[locale];
  const word = wordsOf(text).find((it) => [...places, last].some((place) => place.test(it)));
  if (!word || !madeOf(text, [word, ...around])) return undefined;
  return places.findIndex((place) => place.test(word));
}

/** The one offer whose words hold the time, or the day of the month, that was said. */
function byNumbers({ items }: Menu, text: string, language: Language): Json | undefined {
  const { locale } = language;
  const lineOf = (words: string): string => withNumerals(words, locale, LARGEST_YEAR);
  const timesIn = (words: string): readonly number[] =>
    timeMentions(lineOf(String(TIME.fromWords(words, language) ?? "")), locale).flatMap((it) => it.readings);
  const dateIn = (words: string) => dateMentions(lineOf(words), locale).find(({ said }) => said.day)?.said;
  const [times, date] = [timesIn(text), dateIn(text)];
  if (times.length === 0 && !date) return undefined;
  const [found, second] = items.filter(({ words }) => {
    const own = dateIn(words);
    const sameDay = !date || (own?.day === date.day && (date.month ?? own?.month) === own?.month);
    return sameDay && (times.length === 0 || timesIn(words).some((it) => times.includes(it)));
  });
  return second ? undefined : found?.raw;
}

/** The offer that the words choose: by its place on the page that was read out, a word of its own, or its time. */
export function offerIn(value: Value, text: string, page: number, language: Language): Json | undefined {
  if (!value.menu) return undefined;
  const place = placeIn(text, language);
  if (place !== undefined) return pageIn(value.menu, page).at(place)?.raw;
  if (wordsOf(text).some((word) => /^(?:not|dont|cant|except|menos)$/.test(word))) return undefined;
  const [named, numbered] = [
    value.fromWords(text.replace(/^\W*no,/i, ""), language),
    byNumbers(value.menu, text, language),
  ];
  return named !== undefined && numbered !== undefined && named !== numbered
    ? undefined
    : (named ?? numbered);
}
