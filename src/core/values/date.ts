import { FlowError } from "../errors.ts";
import { type Language, type Locale, PLAIN_ENGLISH } from "../language.ts";
import { dayOf, isoOf, MONTHS, sayDate, sayParts, todayIn } from "./calendar.ts";
import { answered, loneNumber } from "./date-answers.ts";
import { dateMentions, soleDate, suited, type When } from "./date-mentions.ts";
import { type DateFault, type Resolved, resolveDate } from "./date-resolve.ts";
import type { DateSaid } from "./date-rules.ts";
import { LARGEST_YEAR, positionIn, withNumerals } from "./numerals.ts";
import { textOf } from "./transcript.ts";
import { NO_SETTING, type Parsed, type Value, type ValueOptions } from "./value.ts";
import { checkOptions } from "./value-checks.ts";

export { type DateStyle, sayDate } from "./calendar.ts";

export interface DateOptions extends ValueOptions {
  /** Both include today, and "future" reaches one year ahead. */
  when?: When;
}

interface Words {
  hints: Record<DateFault | "unclear", string>;
  ask: Record<"weekday" | "month" | "year", string>;
  askDay(month: string): string;
  askEither(options: string): string;
  help: Record<"short" | "long", string>;
}

const WORDS: Record<Locale, Words> = {
  en: {
    hints: {
      unreadable: "must be one day, with its month.",
      unreal: "must be a day that is on the calendar.",
      past: "must be today or later.",
      future: "must not be in the future.",
      far: "must be within a year from today.",
      unclear: "could be more than one day.",
    },
    ask: { weekday: "Which day of that week?", month: "In which month?", year: "In which year?" },
    askDay: (month) => `Which day in ${month}?`,
    askEither: (options) => `Do you mean ${options}?`,
    help: {
      short: "Key in the month and day as 4 digits. For March 25, that is 0 3, 2 5.",
      long: "Key in the month, day and year as 8 digits. For March 25, 1990, that is 0 3, 2 5, 1 9 9 0.",
    },
  },
  es: {
    hints: {
      unreadable: "debe ser un solo día, con su mes.",
      unreal: "debe ser un día que exista en el calendario.",
      past: "debe ser hoy o un día posterior.",
      future: "no puede ser una fecha futura.",
      far: "debe estar dentro del plazo de un año.",
      unclear: "podría ser más de un día.",
    },
    ask: { weekday: "¿Qué día de esa semana?", month: "¿De qué mes?", year: "¿De qué año?" },
    askDay: (month) => `¿Qué día de ${month}?`,
    askEither: (options) => `¿Quiere decir ${options}?`,
    help: {
      short: "Marque el día y el mes con 4 dígitos. Para el 25 de marzo, marque 2 5, 0 3.",
      long: "Marque el día, el mes y el año con 8 dígitos. Para el 25 de marzo de 1990, marque 2 5, 0 3, 1 9 9 0.",
    },
  },
};

function outcome(result: Resolved, when: When | undefined, language: Language): Parsed<string> {
  const { locale } = language;
  const { hints, ask, askDay, askEither } = WORDS[locale];
  if ("day" in result) return { ok: true, value: isoOf(result.day) };
  if ("fault" in result) return { ok: false, hint: hints[result.fault] };
  const unclear = { ok: false, hint: hints.unclear, keep: result } as const;
  if ("missing" in result) {
    const month = MONTHS[locale][(result.said.month ?? 1) - 1] ?? "";
    return { ...unclear, question: result.missing === "day" ? askDay(month) : ask[result.missing] };
  }
  const options = result.either.map(({ year = 0, month = 0, day = 0 }) => {
    const count = dayOf(year, month, day);
    if (count === undefined) return sayParts({ month, day }, locale);
    // Between two days of one week, it is the weekday that the caller knows.
    const isNear = result.either.every(
      (it) => Math.abs((dayOf(it.year ?? 0, it.month ?? 0, it.day ?? 0) ?? 0) - count) <= 7,
    );
    return sayDate(isoOf(count), language, isNear ? "future" : when);
  });
  return { ...unclear, question: askEither(language.list(options, "or")) };
}

/** The keypad's form of a day with no year, which ISO 8601 once had too. */
function monthAndDay(text: string): DateSaid | undefined {
  const [, month, day] = /^--(\d\d)-(\d\d)$/.exec(text) ?? [];
  return month ? { month: Number(month), day: Number(day) } : undefined;
}

const YEAR_BY_DIGITS = /(?<![\d:] )\b(?:1(?: ,)? 9|2(?: ,)? 0)(?:(?: ,)? \d){2}\b(?!(?: ,)? \d)/g;

/** A recogniser writes "to-morrow" and "Next, Tuesday". "The Friday one" is not the first of a month. */
function heardLine(text: string, locale: Locale): string {
  const plain = text
    .replace(/\bto-(?=day|morrow|night)/gi, "to")
    .replace(/(?<=^next),(?= \w+day)/i, "")
    .replace(/(?<=\bthe \w+day) one\b/gi, "");
  return withNumerals(plain, locale, LARGEST_YEAR).replace(YEAR_BY_DIGITS, (year) => year.replace(/\D/g, ""));
}

/**
 * A day, as "YYYY-MM-DD". Words such as "tomorrow" are resolved in the flow's time zone.
 *
 * @example params: { day: date({ when: "future" }), born: date({ when: "past", label: "date of birth" }) }
 */
export function date(given: DateOptions = {}): Value<string> {
  checkOptions("date", given, ["when"]);
  const { when, ...options } = given;
  if (when !== undefined && when !== "future" && when !== "past") {
    throw new FlowError(`date(): when is ${JSON.stringify(when)}. Use "future" or "past", or leave it out.`);
  }
  const keyCount = when === "future" ? 4 : 8;
  return {
    ...options,
    kind: "date",
    schema: {
      type: "string",
      description:
        'The caller\'s own words for the date, such as "next Tuesday" or "March fourth 1985", or their answer to a question about it. Never work the date out yourself.',
    },
    parse(raw, { language, now, kept } = NO_SETTING) {
      const { locale, timeZone } = language;
      const today = todayIn(timeZone, now);
      const line = withNumerals(textOf(raw), locale, LARGEST_YEAR);
      const mentions = dateMentions(line, locale);
      const mention = soleDate(mentions.length > 1 ? suited(mentions, when, locale) : mentions, locale);
      const heard = monthAndDay(textOf(raw)) ?? mention?.said;
      const said = answered(kept, { line, heard, locale, today }) ?? heard ?? {};
      return outcome("either" in said ? said : resolveDate(said, when, today), when, language);
    },
    fromWords(text, { locale } = PLAIN_ENGLISH) {
      const line = heardLine(text, locale);
      const mentions = dateMentions(line, locale);
      if (mentions.length > 0) return soleDate(suited(mentions, when, locale), locale)?.text;
      return positionIn(line, locale)?.text ?? loneNumber(line, locale);
    },
    readBack: (iso, language) => sayDate(iso, language, when),
    keypad: {
      progress: (keys) => (!/^[0-3]/.test(keys) ? "foreign" : keys.length >= keyCount ? "full" : "more"),
      read(keys, { locale } = PLAIN_ENGLISH) {
        if (keys.length !== keyCount || !/^\d+$/.test(keys)) return "";
        const [first, second] = [keys.slice(0, 2), keys.slice(2, 4)];
        const order: Record<Locale, string> = { en: `${first}-${second}`, es: `${second}-${first}` };
        return `${keys.slice(4) || "-"}-${order[locale]}`;
      },
      help: ({ locale }) => WORDS[locale].help[when === "future" ? "short" : "long"],
    },
  };
}
