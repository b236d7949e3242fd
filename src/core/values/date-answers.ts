import { z } from "zod";
import type { Locale } from "../language.ts";
import { type Day, dayOf, mondayOf, partsOf } from "./calendar.ts";
import type { DateSaid } from "./date-rules.ts";
import { positionIn } from "./numerals.ts";
import { betweenTokens, isNegated, spanOf, standsAlone } from "./transcript.ts";

const count = z.int().min(-9_999).max(9_999).optional();
const said = z.object({
  year: count,
  month: count,
  day: count,
  weekday: count,
  days: count,
  weeks: count,
  plus: count,
});
const KEPT = z.union([
  z.object({ either: z.array(said) }),
  z.object({ missing: z.enum(["day", "weekday", "month", "year"]), said }),
]);

/** A number that is all of an answer, as "1985" or "fifth" is. Takes a line of `withNumerals`. */
export function loneNumber(line: string, locale: Locale): string | undefined {
  const match = betweenTokens("(?:19|20) \\d\\d|[12]\\d{3}|\\d\\d?(?:st|nd|rd|th)?").exec(line);
  const span = match && spanOf(line, match.index, match.index + match[0].length);
  if (!span || isNegated(span, locale) || /\b(?:at|around|las)$/.test(span.before)) return undefined;
  return standsAlone(span, locale, "born year naci ano dia") ? span.text : undefined;
}

function matches(option: DateSaid, answer: DateSaid, today: Day): boolean {
  const day = dayOf(option.year ?? 0, option.month ?? 0, option.day ?? 0);
  const known: Record<string, unknown> = {
    ...option,
    ...(day !== undefined && { ...partsOf(day), weeks: (mondayOf(day) - mondayOf(today)) / 7 }),
  };
  return Object.entries(answer).every(([key, value]) => known[key] === value);
}

/**
 * What the line makes of the question that `kept` stands for: the date as it now stands, the same options if the
 * question is still open, or nothing if it is no answer to it. `heard` is the date in the line, if any.
 */
export function answered(
  kept: unknown,
  { line, heard, locale, today }: { line: string; heard?: DateSaid; locale: Locale; today: Day },
): DateSaid | { either: DateSaid[] } | undefined {
  const open = KEPT.safeParse(kept).data;
  if (!open) return undefined;
  const lone = loneNumber(line, locale);
  const number = lone === undefined ? undefined : Number.parseInt(lone.replace(" ", ""), 10);
  if ("either" in open) {
    const answer =
      heard ?? (number === undefined ? undefined : number > 31 ? { year: number } : { day: number });
    const named = answer ? open.either.filter((option) => matches(option, answer, today)) : [];
    const placed = open.either[positionIn(line, locale)?.index ?? -1];
    // "The first" may be the first that was offered, or the first of the month.
    const meant = new Set([...(named.length === 1 ? named : []), ...(placed ? [placed] : [])]);
    if (meant.size === 1) return [...meant][0];
    return meant.size > 1 || named.length > 1 ? open : undefined;
  }
  const { missing, said } = open;
  const keys = Object.keys(heard ?? {});
  if (missing === "year") {
    if (keys.join() === "years") return { ...said, ...heard };
    const isYear = /^\d[\d ]+$/.test(lone ?? "");
    return isYear && keys.every((key) => key === "day") ? { ...said, year: number } : undefined;
  }
  if (missing === "day" && !heard && number !== undefined) return { ...said, day: number };
  const supplies = { day: ["day"], weekday: ["weekday", "day"], month: ["month", "months"] }[missing];
  const isPart = keys.every((key) => !(key in said) && key !== "days" && key !== "which" && key !== "plus");
  if (missing === "day" && heard?.month === said.month && heard?.day !== undefined)
    return { ...said, ...heard };
  const isWhole = missing !== "month" && keys.includes("month");
  return isPart && !isWhole && keys.some((key) => supplies.includes(key)) ? { ...said, ...heard } : undefined;
}
