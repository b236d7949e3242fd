import type { Language, Locale } from "../language.ts";

const DAY_MS = 86_400_000;

/** Days since 1970-01-01. Counting in days, not hours, keeps daylight saving out of the sums. */
export type Day = number;

export interface DayParts {
  year: number;
  month: number;
  day: number;
  /** Monday is 0. */
  weekday: number;
}

export function partsOf(day: Day): DayParts {
  const date = new Date(day * DAY_MS);
  return {
    year: date.getUTCFullYear(),
    month: date.getUTCMonth() + 1,
    day: date.getUTCDate(),
    weekday: (date.getUTCDay() + 6) % 7,
  };
}

/** Gives nothing for a day that the calendar lacks, such as 30 February. */
export function dayOf(year: number, month: number, day: number): Day | undefined {
  const count = Date.UTC(year, month - 1, day) / DAY_MS;
  const parts = partsOf(count);
  return year >= 1000 && parts.year === year && parts.month === month && parts.day === day
    ? count
    : undefined;
}

export const mondayOf = (day: Day): Day => day - partsOf(day).weekday;

export const isoOf = (day: Day): string => new Date(day * DAY_MS).toISOString().slice(0, 10);

// Making one takes far longer than using it, and there are only as many as the flows have zones.
const formats = new Map<string, Intl.DateTimeFormat>();

export function todayIn(timeZone: string, now: number): Day {
  const format =
    formats.get(timeZone) ??
    new Intl.DateTimeFormat("en-US", { timeZone, year: "numeric", month: "numeric", day: "numeric" });
  formats.set(timeZone, format);
  const parts = format.formatToParts(now);
  const part = (name: string): number => Number(parts.find(({ type }) => type === name)?.value);
  return Date.UTC(part("year"), part("month") - 1, part("day")) / DAY_MS;
}

export const MONTHS: Record<Locale, readonly string[]> = {
  en: "January February March April May June July August September October November December".split(" "),
  es: "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre".split(" "),
};

export const WEEKDAYS: Record<Locale, readonly string[]> = {
  en: "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split(" "),
  es: "lunes martes miércoles jueves viernes sábado domingo".split(" "),
};

/** The weekday and the year are said if they are given. */
export function sayParts({ year, month = 1, day, weekday }: Partial<DayParts>, locale: Locale): string {
  const [monthName, dayName] = [MONTHS[locale][month - 1], WEEKDAYS[locale][weekday ?? -1]];
  const forms: Record<Locale, string> = {
    en: [dayName, `${monthName} ${day}`, year].filter(Boolean).join(", "),
    // A voice would read "1 de marzo" as "uno de marzo", which only Spain says.
    es: ["el", dayName, day === 1 ? "primero" : day, "de", monthName, year && `de ${year}`]
      .filter(Boolean)
      .join(" "),
  };
  return forms[locale];
}

/** `future` has the weekday, `past` the year, and `full` both. */
export type DateStyle = "future" | "past" | "full";

/**
 * A "YYYY-MM-DD" date as it is said. Spanish includes the article.
 *
 * @example sayDate("2027-01-05", language, "future") // "Tuesday, January 5" or "el martes 5 de enero"
 */
export function sayDate(
  iso: string,
  { locale }: Pick<Language, "locale">,
  style: DateStyle = "full",
): string {
  const [, year, month, day] = /^(\d{4})-(\d\d)-(\d\d)$/.exec(iso) ?? [];
  const count = dayOf(Number(year), Number(month), Number(day));
  if (count === undefined) throw new RangeError(`A date is written YYYY-MM-DD, and "${iso}" is not one.`);
  const hidden = { future: { year: undefined }, past: { weekday: undefined }, full: {} }[style];
  return sayParts({ ...partsOf(count), ...hidden }, locale);
}
