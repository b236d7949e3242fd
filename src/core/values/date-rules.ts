import { casual as english } from "chrono-node/en";
import { casual as spanish } from "chrono-node/es";
import type { Locale } from "../language.ts";
import { dayOf, MONTHS, WEEKDAYS } from "./calendar.ts";
import { UNITS } from "./numerals.ts";
import { betweenTokens, unaccented } from "./transcript.ts";

/** What a caller said of a date, before today's date comes into it. */
export type DateSaid = {
  /** Below 100 when they gave two digits. */
  year?: number;
  month?: number;
  day?: number;
  weekday?: number;
  which?: "next" | "coming" | "last";
  /** As in "3/4": the day and month could be the other way round. */
  swappable?: boolean;
  /** These four count from today. */
  days?: number;
  weeks?: number;
  months?: number;
  years?: number;
  /** Days to add to the rest, as in "a week from Tuesday". */
  plus?: number;
};

type Groups = Partial<Record<string, string>>;
type Rule = readonly [pattern: RegExp, read: (groups: Groups) => DateSaid | undefined];

const plain = (names: readonly string[]): string[] => names.map((name) => unaccented(name).toLowerCase());
const rule = (source: string, read: Rule[1]): Rule => [betweenTokens(source, "y"), read];

const CHRONO = { en: english, es: spanish };

/**
 * "2 weeks and 3 days" as days, or "a month" as months. Chrono counts in the process's zone and skips
 * words it does not know, so it counts from a fixed noon, and has to have read the whole phrase.
 */
function lengthOf(words: string | undefined, locale: Locale, sign = 1): DateSaid | undefined {
  const phrase =
    locale === "en" ? `in ${words}` : `en ${words?.replace(/^una? /, "1 ").replace("ano", "año")}`;
  const [found] = CHRONO[locale].parse(phrase, new Date(2101, 0, 1, 12));
  if (found?.text !== phrase) return undefined;
  const part = (name: "year" | "month" | "day"): number => found.start.get(name) ?? 0;
  if (!/day|week|dia|semana/.test(phrase))
    return { months: sign * ((part("year") - 2101) * 12 + part("month") - 1) };
  const [from = 0, to] = [dayOf(2101, 1, 1), dayOf(part("year"), part("month"), part("day"))];
  return to === undefined ? undefined : { days: sign * (to - from) };
}

const NOT_A_COUNT = `(?! (?:${UNITS}|[ap]m|oclock|o clock)\\b)`;
const YEAR = `(?<year>[12]\\d{3}|(?:19|20) \\d\\d|\\d\\d(?! \\d| (?:in the|de la|y media|y cuarto)\\b))${NOT_A_COUNT}`;
const LONG_YEAR = `(?<year>[12]\\d{3}|(?:19|20) \\d\\d(?! \\d))${NOT_A_COUNT}`;

const yearOf = (year: string | undefined): DateSaid => (year ? { year: Number(year.replace(" ", "")) } : {});

function rulesFor(locale: Locale): Rule[] {
  const [months, weekdays] = [plain(MONTHS[locale]), plain(WEEKDAYS[locale])];
  const short = locale === "en" ? "jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec" : "setiembre";
  const MONTH = `(?<month>${months.join("|")}|${short})`;
  const WEEKDAY = `(?<weekday>${weekdays.join("|")}${locale === "en" ? "|mon|tues?|wed|thu|thurs?|fri|sat|sun" : ""})`;
  const AFTER_WEEKDAY = `(?<=(?:${weekdays.join("|")}) (?:, )?)`;
  const calendar = ({ year, month, day }: Groups): DateSaid => ({
    ...yearOf(year),
    ...(month && { month: months.findIndex((it) => it.startsWith(month.replace("seti", "septi"))) + 1 }),
    ...(day && { day: day === "primero" ? 1 : Number.parseInt(day, 10) }),
  });
  const weekday = (which?: DateSaid["which"]) => (groups: Groups) => ({
    weekday: weekdays.findIndex((it) => it.startsWith(groups.weekday ?? "")),
    ...(which && { which }),
  });
  const ordered = ({ year, month, day }: Groups) => ({
    ...yearOf(year),
    month: Number(month),
    day: Number(day),
  });
  const either = ({ year, a, b }: Groups): DateSaid => ({
    ...ordered(locale === "en" ? { year, month: a, day: b } : { year, month: b, day: a }),
    swappable: true,
  });
  const relative = (source: string, count: number): Rule =>
    rule(source, ({ unit = "" }) => ({
      [/week|semana/.test(unit) ? "weeks" : /month|mes/.test(unit) ? "months" : "years"]: count,
    }));
  const inDays = (source: string, days: number): Rule => rule(source, () => ({ days }));

  const numeric = [
    rule("(?<year>\\d{4})[-/](?<month>\\d\\d?)[-/](?<day>\\d\\d?)", ordered),
    rule("(?<a>\\d\\d?)(?<mark>[-/.])(?<b>\\d\\d?)\\k<mark>(?<year>[12]\\d{3}|\\d\\d)", either),
    rule("(?<a>\\d\\d?)/(?<b>\\d\\d?)", either),
    rule("(?<a>[0-3]\\d)(?<b>[0-3]\\d)(?<year>(?:19|20)\\d\\d)", either),
    rule(
      `(?<!(?:\\d|\\d ,|\\bat|\\blas) )(?<a>0?[1-9]|[12]\\d|3[01]) (?:, |del )?(?<b>0?[1-9]|[12]\\d|3[01]) (?:, |del? )?${YEAR}(?!(?: ,)? \\d)`,
      either,
    ),
  ];
  const own: Record<Locale, () => Rule[]> = {
    en() {
      const DAY = "(?<day>\\d\\d?(?:st|nd|rd|th)?)";
      const AND_YEAR = `(?: (?:, |of |in )?${YEAR})?`;
      const COUNT = "(?:\\d{1,3}|an?|a couple(?: of)?)";
      const LENGTH = `(?<length>${COUNT} (?:weeks?(?: and ${COUNT} days?)?|days?|months?|years?))(?! and a half| and ${COUNT} (?:day|week|month))`;
      const UNIT = "(?<unit>week|month|year)";
      return [
        rule(`${MONTH} (?:, |of )?${LONG_YEAR}`, calendar),
        rule(`${MONTH} (?:the )?${DAY}${NOT_A_COUNT}${AND_YEAR}`, calendar),
        rule(
          `(?<!\\bat (?:\\d+ )?)(?:the )?${DAY} (?:of )?${MONTH}(?! (?:be|i|we|work|\\d+(?:st|nd|rd|th))\\b)${AND_YEAR}`,
          calendar,
        ),
        rule(
          `the (?<day>\\d\\d?(?:st|nd|rd|th))(?=$| (?:,|at|in|of (?:this|next|last)|around|please|if|or|and|is|works|would|then|for|with|next|sounds|will|thanks|[2-9]|\\d\\S+)(?!\\S))`,
          calendar,
        ),
        rule(
          `${AFTER_WEEKDAY}(?:the )?(?<day>\\d\\d?(?:st|nd|rd|th))(?! (?:thing|available|option|1)\\b)`,
          calendar,
        ),
        rule(`${AFTER_WEEKDAY}(?:the )?(?<day>\\d\\d?)(?=$| (?:,|at|please)(?!\\S))`, calendar),
        rule(MONTH, calendar),
        inDays("(?:the )?day after tomorrow", 2),
        inDays("(?:the )?day before yesterday", -2),
        inDays("tomorrow", 1),
        inDays("yesterday|last night", -1),
        inDays("today|tonight|this (?:morning|afternoon|evening)", 0),
        rule(`(?:in )?${LENGTH} from now`, ({ length }) => lengthOf(length, locale)),
        rule(`(?:in )?${LENGTH} (?:from|after)`, ({ length }) => {
          const plus = lengthOf(length, locale)?.days;
          return { plus: plus ?? Number.NaN };
        }),
        rule(`in ${LENGTH}`, ({ length }) => lengthOf(length, locale)),
        rule(`${LENGTH} ago`, ({ length }) => lengthOf(length, locale, -1)),
        rule(`(?:this )?(?:coming|upcoming) ${WEEKDAY}`, weekday("coming")),
        rule(`next ${WEEKDAY}`, weekday("next")),
        rule(`(?:last|(?:this )?past) ${WEEKDAY}`, weekday("last")),
        rule(`(?:this )?${WEEKDAY}`, weekday()),
        relative(`(?:the )?${UNIT} after next`, 2),
        relative(`(?:next|following) ${UNIT}`, 1),
        relative(`this ${UNIT}`, 0),
        relative(`last ${UNIT}`, -1),
      ];
    },
    es() {
      const DAY = "(?<day>\\d\\d?|primero)";
      const AND_YEAR = `(?: (?:, )?(?:del? |en )?(?:el )?(?:ano )?${YEAR})?`;
      const LENGTH =
        "(?<length>(?:\\d{1,3}|una?) (?:dias?|semanas?|mes(?:es)?|anos?))(?! y (?:medi[oa]|\\d|un))";
      const UNIT = "(?<unit>semana|mes|ano)";
      const COMES = "(?:que viene|que entra|proxim[oa]|siguiente|entrante)";
      return [
        rule(`(?<!\\blas )(?:el )?(?:dia )?${DAY} (?:de )?${MONTH}${AND_YEAR}`, calendar),
        rule(`${MONTH} (?:del? )?${LONG_YEAR}`, calendar),
        rule(`${MONTH} ${DAY}${NOT_A_COUNT}${AND_YEAR}`, calendar),
        rule(
          `(?:el (?:dia )?|dia )${DAY}(?=$| (?:,|a|por|para|en|del|de (?:este|la (?:semana|proxima))|si|o|y(?! medi| cuarto| \\d)|esta|me|no|con)(?!\\S))`,
          calendar,
        ),
        rule(
          `${AFTER_WEEKDAY}${DAY}${NOT_A_COUNT}(?! (?:\\d|y (?:\\d|media|cuarto)|menos|en punto|de la (?:manana|tarde|noche)))`,
          calendar,
        ),
        rule(MONTH, calendar),
        inDays("pasado manana", 2),
        inDays("anteayer|antier|antes de ayer", -2),
        inDays("ayer|anoche", -1),
        inDays("hoy|esta (?:manana|tarde|noche)", 0),
        inDays("(?<!\\b(?:la|media) )manana", 1),
        rule(`(?:en|dentro de) ${LENGTH}`, ({ length }) => lengthOf(length, locale)),
        rule(`hace ${LENGTH}`, ({ length }) => lengthOf(length, locale, -1)),
        rule(`este (?:proximo ${WEEKDAY})`, weekday("coming")),
        rule(`este ${WEEKDAY} que viene`, weekday("coming")),
        rule(`(?:proximo|siguiente) ${WEEKDAY}`, weekday("next")),
        rule(`${WEEKDAY} ${COMES}`, weekday("next")),
        rule(`pasado ${WEEKDAY}`, weekday("last")),
        rule(`${WEEKDAY} pasado(?! manana)`, weekday("last")),
        rule(`(?:este )?${WEEKDAY}`, weekday()),
        relative(`(?:proxim[oa]|siguiente|otra) ${UNIT}`, 1),
        relative(`${UNIT} ${COMES}`, 1),
        relative(`est[ae] ${UNIT}`, 0),
        relative(`${UNIT} pasad[oa]`, -1),
      ];
    },
  };
  return [...numeric, ...own[locale]()];
}

/** The pieces that a date is said in, for a line of `withNumerals`. The first that matches counts. */
export const DATE_RULES: Record<Locale, readonly Rule[]> = { en: rulesFor("en"), es: rulesFor("es") };
