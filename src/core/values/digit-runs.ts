import type { Locale } from "../language.ts";
import { numberTokensOf } from "./figures.ts";
import { ARTICLES, isScale, REPEATS, readLongest, readSmall, readWhole } from "./number-words.ts";
import { type Span, spanOfTokens } from "./transcript.ts";

const NOT_DIGITS =
  /^(?:dollars?|bucks?|cents?|dolar(?:es)?|centavos?|moment|sec|second|minute|[ap]m|oclock)$/;

export interface DigitRun extends Span {
  digits: string;
}

function digitsAt(tokens: readonly string[], at: number, locale: Locale): [string, number] | undefined {
  const token = tokens[at] ?? "";
  if (locale === "en" && /^oh?$/.test(token)) return ["0", 1];
  if (/^[\d.,-]*\d$/.test(token)) {
    const scaled = isScale(tokens[at + 1], locale) ? readWhole(tokens.slice(at, at + 2), locale) : undefined;
    return scaled === undefined ? [token.replace(/\D/g, ""), 1] : [String(scaled), 2];
  }
  const number = readLongest(tokens, at, locale);
  if (!number || (number.used === 1 && ARTICLES.has(token))) return undefined;
  const { value, used } = number;
  const endsInFigures = value % 1_000 === 0 && /^[1-9]/.test(tokens[at + used] ?? "");
  const mixed = endsInFigures ? readWhole(tokens.slice(at, at + used + 1), locale) : undefined;
  if (mixed !== undefined) return [String(mixed), used + 1];
  // "Eight hundred five five five" starts with 800, not 805.
  const next = readSmall(tokens.slice(at + used, at + used + 3), locale)?.value ?? 10;
  const unit = value % 100;
  const round = value > 100 && value < 1_000 && unit > 0 && unit < 10 && next < 10;
  return round && tokens[at + used - 2] !== "and" && token !== "ciento"
    ? [String(value - unit), used - 1]
    : [String(value), used];
}

/** The runs of digits in a transcript: "it's double five oh, sixty-seven" gives one run, 55067. */
export function digitRuns(text: string, locale: Locale): DigitRun[] {
  // The comma of "two thousand, five" parts nothing.
  const tokens = numberTokensOf(text).filter(
    (token, at, all) => token !== "," || !/^(?:thousand|mil)$/.test(all[at - 1] ?? ""),
  );
  const runs: { digits: string; start: number; end: number }[] = [];
  let open = false;
  for (let at = 0; at < tokens.length; ) {
    const times = REPEATS.get(tokens[at] ?? "");
    const [said, used = 1] = digitsAt(tokens, times ? at + 1 : at, locale) ?? [];
    if (said === undefined) {
      open &&= /^(?:,|dash|guion|uh|um|eh)$/.test(tokens[at] ?? "");
      at++;
      continue;
    }
    const end = at + used + (times ? 1 : 0);
    const run = (open && runs.pop()) || { digits: "", start: at };
    runs.push({ digits: run.digits + said.repeat(times ?? 1), start: run.start, end });
    open = true;
    at = end;
  }
  return runs
    .filter(({ end }) => !NOT_DIGITS.test(tokens[end] ?? ""))
    .map(({ digits, start, end }) => ({ digits, ...spanOfTokens(tokens, start, end) }));
}

/** A voice says "6789" as thousands, and "6 7 8 9" as digits. */
export const spaced = (digits: string): string => [...digits].join(" ");
