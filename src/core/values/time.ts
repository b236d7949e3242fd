import { z } from "zod";
import { FlowError } from "../errors.ts";
import { type Language, type Locale, PLAIN_ENGLISH } from "../language.ts";
import { withoutDates } from "./date-mentions.ts";
import { LARGEST_YEAR, positionIn, withNumerals } from "./numerals.ts";
import { HALF_DAY, lonePart, partStart, soleTime, timeMentions, within } from "./time-mentions.ts";
import { textOf } from "./transcript.ts";
import { NO_SETTING, type Parsed, type Value, type ValueOptions } from "./value.ts";
import { checkOptions } from "./value-checks.ts";

export interface TimeOptions extends ValueOptions {
  /** The earliest and the latest time, as "HH:MM". */
  between?: readonly [string, string];
}

const twoDigits = (count: number): string => String(count).padStart(2, "0");
const hourOf = (minutes: number): number => Math.floor(minutes / 60);
const written = (minutes: number): string => `${twoDigits(hourOf(minutes))}:${twoDigits(minutes % 60)}`;
const dial = (minutes: number): string => `${hourOf(minutes) % 12 || 12}:${twoDigits(minutes % 60)}`;

function minutesOf(hhmm: unknown): number | undefined {
  const [, hour, minute] = /^([01]\d|2[0-3]):([0-5]\d)$/.exec(typeof hhmm === "string" ? hhmm : "") ?? [];
  return hour ? Number(hour) * 60 + Number(minute) : undefined;
}

const englishPart = (hour: number): string =>
  hour < 1 ? "at night" : hour < 12 ? "in the morning" : hour < 17 ? "in the afternoon" : "in the evening";

const spanishPart = (hour: number): string =>
  `de la ${hour < 1 || hour >= 20 ? "noche" : hour < 6 ? "madrugada" : hour < 12 ? "mañana" : "tarde"}`;

const saySpanish = (minutes: number): string =>
  `${hourOf(minutes) % 12 === 1 ? "la" : "las"} ${dial(minutes)} ${spanishPart(hourOf(minutes))}`;

interface Words extends Record<"unreadable" | "unclear" | "askTime" | "help", string> {
  say(minutes: number): string;
  outside(from: string, to: string): string;
  askEither(early: number, late: number): string;
}

const WORDS: Record<Locale, Words> = {
  en: {
    say: (minutes) => `${dial(minutes)} ${minutes < HALF_DAY ? "AM" : "PM"}`,
    unreadable: "must be one time of day.",
    unclear: "could be more than one time of day.",
    outside: (from, to) => `must be between ${from} and ${to}.`,
    askTime: "At what time?",
    askEither: (early, late) =>
      `Is that ${dial(early)} ${englishPart(hourOf(early))} or ${englishPart(hourOf(late))}?`,
    help: "Key in the time as 4 digits on the 24-hour clock. For 2:30 PM, that is 1 4, 3 0.",
  },
  es: {
    say: saySpanish,
    unreadable: "debe ser una sola hora del día.",
    unclear: "podría ser más de una hora del día.",
    outside: (from, to) => `debe estar entre ${from} y ${to}.`,
    askTime: "¿A qué hora?",
    askEither: (early, late) => `¿Quiere decir ${saySpanish(early)} o ${spanishPart(hourOf(late))}?`,
    help: "Marque la hora con 4 dígitos, en formato de 24 horas. Para las 2:30 de la tarde, marque 1 4, 3 0.",
  },
};

/**
 * An "HH:MM" time as it is said. Spanish includes the article, so write "a {time}".
 *
 * @example sayTime("13:00", language) // "1:00 PM" or "la 1:00 de la tarde"
 */
export function sayTime(hhmm: string, { locale }: Pick<Language, "locale">): string {
  const minutes = minutesOf(hhmm);
  if (minutes === undefined) throw new RangeError(`A time is written HH:MM, and "${hhmm}" is not one.`);
  return WORDS[locale].say(minutes);
}

const minute = z
  .int()
  .min(0)
  .max(2 * HALF_DAY - 1);
const KEPT = z.object({ either: z.array(minute).length(2).optional(), part: minute.optional() });

function heardIn(text: string, locale: Locale) {
  const line = withNumerals(text, locale, LARGEST_YEAR);
  const undated = withoutDates(line, locale);
  return {
    place: positionIn(line, locale),
    part: lonePart(line, locale),
    mentions: timeMentions(undated, locale),
  };
}

function hoursOf(between: TimeOptions["between"] = ["00:00", "23:59"]): [number, number] {
  const [from, to] = Array.isArray(between) && between.length === 2 ? between.map(minutesOf) : [];
  const given = `time(): between is ${JSON.stringify(between)}`;
  if (from === undefined || to === undefined)
    throw new FlowError(`${given}. It takes two times on the 24-hour clock, such as ["08:00", "18:00"].`);
  if (from > to) throw new FlowError(`${given}. The earlier time comes first; it cannot run past midnight.`);
  return [from, to];
}

/**
 * A time of day, as "HH:MM". "At seven" gets a question, unless only one seven lies in `between`.
 *
 * @example params: { at: time({ between: ["08:00", "18:00"] }) }
 */
export function time(given: TimeOptions = {}): Value<string> {
  checkOptions("time", given, ["between"]);
  const { between, ...options } = given;
  const [from, to] = hoursOf(between);
  const isOpen = (minutes: number): boolean => minutes >= from && minutes <= to;

  function outcome(readings: readonly number[], locale: Locale): Parsed<string> {
    const { say, unreadable, unclear, outside, askEither } = WORDS[locale];
    const [early, late] = readings.filter(isOpen);
    if (early === undefined)
      return { ok: false, hint: readings.length > 0 ? outside(say(from), say(to)) : unreadable };
    if (late === undefined) return { ok: true, value: written(early) };
    return { ok: false, hint: unclear, question: askEither(early, late), keep: { either: [early, late] } };
  }

  return {
    ...options,
    kind: "time",
    schema: {
      type: "string",
      description:
        'The caller\'s own words for the time, such as "half past two" or "3 pm", or their answer to a question about it. Never work the time out yourself, or add AM or PM.',
    },
    parse(raw, { language: { locale }, kept } = NO_SETTING) {
      const { either, part } = KEPT.safeParse(kept).data ?? {};
      const { place, mentions, part: named } = heardIn(textOf(raw), locale);
      if (place) return outcome(either?.slice(place.index, place.index + 1) ?? [], locale);
      // Only in answer to the question is a bare "mañana" the morning.
      const start = partStart(either && /^ma[ñn]ana\W?$/i.test(textOf(raw)) ? "manana" : named, locale);
      if (start !== undefined) {
        if (either) return outcome(within(start, either), locale);
        const { unclear, askTime } = WORDS[locale];
        return { ok: false, hint: unclear, question: askTime, keep: { part: start } };
      }
      const readings = soleTime(mentions, locale)?.readings ?? [];
      return outcome(readings.length > 1 ? within(part, readings) : readings, locale);
    },
    fromWords(text, { locale } = PLAIN_ENGLISH) {
      const { place, mentions, part } = heardIn(text, locale);
      return place?.text ?? part ?? soleTime(mentions, locale)?.text;
    },
    readBack: sayTime,
    keypad: {
      progress(keys) {
        if (!/^\d/.test(keys)) return "foreign";
        const mayGrow = keys.length < 3 || (keys.length === 3 && /^(?:[01]\d|2[0-3])[0-5]/.test(keys));
        return mayGrow ? "more" : "full";
      },
      read(keys) {
        const padded = keys.length < 3 ? "" : keys.padStart(4, "0");
        const minutes = minutesOf(`${padded.slice(0, 2)}:${padded.slice(2)}`);
        if (minutes === undefined) return "";
        const isAfternoon = minutes >= 60 && !isOpen(minutes) && isOpen(minutes + HALF_DAY);
        return written(isAfternoon ? minutes + HALF_DAY : minutes);
      },
      help: ({ locale }) => WORDS[locale].help,
    },
  };
}
