import type { Locale } from "../language.ts";
import { isCorrected } from "./corrections.ts";
import { UNITS } from "./numerals.ts";
import { isOneOfRange } from "./ranges.ts";
import { agreed, betweenTokens, isNegated, type Span, spanOf, standsAlone } from "./transcript.ts";

export const HALF_DAY = 720;

/** A part of the day, as the minute from which its twelve hours run: 2 at night comes after 11 at night. */
const PARTS: Record<Locale, Record<string, number>> = {
  en: {
    am: 0,
    morning: 0,
    noon: 360,
    pm: 720,
    afternoon: 720,
    evening: 780,
    night: 1020,
    tonight: 1020,
    midnight: 1080,
  },
  es: { am: 0, madrugada: 0, manana: 60, mediodia: 360, dia: 360, pm: 720, tarde: 720, noche: 1020 },
};

const PART: Record<Locale, string> = {
  en: "(?<!\\bgood )(?:(?:in the |this |at )?(?:morning|afternoon|evening|night)|tonight)",
  es: "(?:(?:(?:de|por|en) )?la|esta|de) (?:madrugada|manana|tarde|noche)",
};
const SUFFIX: Record<Locale, string> = { en: "[ap]m|noon|midnight", es: "[ap]m|del (?:medio)?dia" };

const HOUR = "(?<hour>\\d\\d?)";
const CLOCK = `${HOUR}(?<mark>[:.])(?<minute>\\d\\d)(?::00)?`;
const RUN_TOGETHER = "(?<hour>\\d\\d?)(?<minute>\\d[05])";
const SPANISH_HOUR = "(?<hour>\\d\\d?|una)";
const OFFSET = "5|10|15|20|25|\\d\\d?(?= minut)";

/** The first that matches at a place counts. `sure` is a word that only a time has. */
const FORMS: Record<Locale, readonly string[]> = {
  en: [
    `(?<!from )(?:a )?(?<minute>half|quarter|${OFFSET})(?: minutes?)? (?<sure>past|after|(?<back>to|till?|before)) (?<hour>\\d\\d?|noon|midnight)`,
    "(?<sure>(?<hour>noon|midday|midnight))",
    CLOCK,
    `${HOUR}(?: oh?)? (?<minute>\\d\\d)`,
    `${RUN_TOGETHER}(?<sure> hours)?`,
    `${HOUR}(?<sure> o ?clock)?`,
  ],
  es: [
    `(?:un )?(?<minute>cuarto|${OFFSET})(?: minutos?)? (?<sure>(?<back>para)) (?:las?|el) (?<hour>\\d\\d?|una|mediodia|medianoche)`,
    "(?<sure>(?<hour>medio ?dia|media ?noche))(?: y (?<minute>media|cuarto))?",
    `${CLOCK}(?: h| hrs| horas)?`,
    `${SPANISH_HOUR}(?: horas)? (?:y|con|(?<back>menos)) (?:un )?(?<minute>(?<sure>media|cuarto)|\\d\\d?)(?: minutos?)?`,
    `${SPANISH_HOUR} (?<minute>\\d\\d)(?: horas)?`,
    RUN_TOGETHER,
    `${SPANISH_HOUR}(?:(?<sure> en punto)| horas)?`,
  ],
};

const NAMED: Record<string, number> = {
  ...{ half: 30, media: 30, quarter: 15, cuarto: 15, una: 1 },
  ...{ noon: 12, midday: 12, mediodia: 12, midnight: 24, medianoche: 24 },
};

const patternsFor = (locale: Locale): RegExp[] =>
  FORMS[locale].map((form) => betweenTokens(`(?<core>${form})(?: (?<suffix>${SUFFIX[locale]}))?`, "y"));
const PATTERNS: Record<Locale, RegExp[]> = { en: patternsFor("en"), es: patternsFor("es") };

export interface TimeMention extends Span {
  /** The minutes since midnight that it may stand for: two, one, or none if no clock shows it. */
  readings: number[];
}

/** The twelve hours that the last word names. */
export const partStart = (words: string | undefined, locale: Locale): number | undefined =>
  new Map(Object.entries(PARTS[locale])).get(words?.split(" ").at(-1) ?? "");

export const within = (start: number | undefined, readings: readonly number[]): number[] =>
  readings.filter((it) => start === undefined || (it - start + 2 * HALF_DAY) % (2 * HALF_DAY) < HALF_DAY);

function readingsOf(groups: Partial<Record<string, string>>, start: number | undefined): number[] {
  const { hour: hourText = "", minute: minuteText = "0", mark, back } = groups;
  const [hour = 0, minute = 0] = [hourText, minuteText].map((it) => NAMED[it.replace(" ", "")] ?? Number(it));
  const isNamed = /^(?:noon|m)/.test(hourText);
  if (minute > 59 || (hour > 23 && !isNamed)) return [];
  const at = (hour * 60 + (back ? -minute : minute) + 2 * HALF_DAY) % (2 * HALF_DAY);
  const isWritten24 = /^0\d/.test(hourText) || (mark === ":" && hourText.length === 2);
  const isExact = isNamed || hour === 0 || hour > 12 || (isWritten24 && start === undefined);
  return within(start, isExact ? [at] : [at % HALF_DAY, (at % HALF_DAY) + HALF_DAY]);
}

/** The part of the day that goes with a time: "seven in the evening", "tomorrow morning at seven". */
function partBeside({ before, after }: Span, locale: Locale): string | undefined {
  return (
    new RegExp(`^(?:, )?(?:(?:on |el |del? |para )?(?:el )?@ )?(${PART[locale]})(?!\\S)`).exec(after)?.[1] ??
    new RegExp(`(?<!\\S)(${PART[locale]})(?: (?:,|@|del?|at|around|about|say|como|a|las?))*$`).exec(
      before,
    )?.[1]
  );
}

const NO_TIME_AFTER = new RegExp(`^(?:${UNITS}|\\w+ (?:street|avenue|road)|citas|cosas)\\b`);

/** Every time of day in a line of `withoutDates`. A mere number counts only after "at" or a date, or if it is all that was said. */
export function timeMentions(line: string, locale: Locale): TimeMention[] {
  const mentions: TimeMention[] = [];
  let end = 0;
  for (const { index } of line.matchAll(/\S+/g)) {
    for (const pattern of index < end ? [] : PATTERNS[locale]) {
      pattern.lastIndex = index;
      const match = pattern.exec(line);
      if (!match?.groups) continue;
      const { core, suffix, sure, mark, minute, hour } = match.groups;
      end = index + match[0].length;
      const span = spanOf(line, index, end);
      const part = suffix ?? partBeside(span, locale);
      const isIntroduced = /\b(?:at|around|las?)(?: about| around| like)?$/.test(span.before);
      const isPlausible = Number(hour) <= 12 || hour === "una";
      const isAlone = isPlausible && (standsAlone(span, locale) || (minute && /@(?: ,)?$/.test(span.before)));
      const isCount =
        NO_TIME_AFTER.test(span.after) || /^(?:, )?\d/.test(span.after) || /\d$/.test(span.before);
      const isSure = sure || suffix || mark === ":";
      if (
        isSure ||
        (!isCount && (isIntroduced || isAlone || (part && span.after.startsWith(part)) || (part && minute)))
      ) {
        const readings = readingsOf(match.groups, partStart(part, locale));
        // The words that made it a time are left behind, and `parse` must still see one.
        const lead = isSure || (isPlausible && !part) ? "" : locale === "en" ? "at " : "las ";
        mentions.push({ ...span, text: `${lead}${core}${part ? ` ${part}` : ""}`, readings });
      }
      break;
    }
  }
  return mentions;
}

const MORE_MINUTES = /^(?:of \d+|and a (?:half|quarter)|something|cuartos|y (?:pico|algo|tantos))\b/;
/** It may not be the flow's zone, and a time without its day cannot be converted. */
const ZONE =
  /^(?:, )?(?:eastern|central|mountain|pacific|[ecmp][sd]?t|utc|gmt|hora (?:del (?:este|centro|pacifico)|central))\b/;

/** The time that the caller put forward, unless they named two or ruled one out. */
export function soleTime(mentions: readonly TimeMention[], locale: Locale): TimeMention | undefined {
  const isDoubtful = (it: TimeMention): boolean =>
    isNegated(it, locale) ||
    isOneOfRange(it) ||
    /\d(?: [ap]m)? (?:to|a|a las|pa las?)$|\b(?:half|past|t)$/.test(it.before) ||
    MORE_MINUTES.test(it.after) ||
    ZONE.test(it.after);
  const isOne = agreed(mentions.map(({ readings }) => readings.join())) !== undefined;
  return isOne && !mentions.some(isDoubtful) && !isCorrected(mentions.at(-1), locale)
    ? mentions[0]
    : undefined;
}

/** A part of the day that is all of an answer, as "in the morning" is. */
export function lonePart(line: string, locale: Locale): string | undefined {
  const match = betweenTokens(`${PART[locale]}|[ap]m${locale === "es" ? "|madrugada|tarde|noche" : ""}`).exec(
    line,
  );
  const span = match && spanOf(line, match.index, match.index + match[0].length);
  if (!span || span.before === "i" || isNegated(span, locale)) return undefined;
  // "The morning one".
  return standsAlone({ ...span, after: span.after.replace(/^1\b/, "") }, locale) ? span.text : undefined;
}
