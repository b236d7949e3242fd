import type { Locale } from "../language.ts";
import { isCorrected } from "./corrections.ts";
import { DATE_RULES, type DateSaid } from "./date-rules.ts";
import { isOneOfRange } from "./ranges.ts";
import { isNegated, type Span, spanOf, standsAlone } from "./transcript.ts";

export type When = "future" | "past";

export interface DateMention extends Span {
  said: DateSaid;
}

const GLUE = /^(?: (?:,|the|of|on|in|thats|el|la|de|del|en|que es))* $/;

/** Whether two pieces can be of one date, as "Tuesday" and "the 5th" can. */
function areOneDate(first: DateSaid, second: DateSaid): boolean {
  const isCounted = first.days !== undefined || second.days !== undefined;
  const keys = [...Object.keys(first), ...Object.keys(second)];
  if (isCounted && keys.some((key) => /^(?:weeks|months|years|year)$/.test(key))) return false;
  return first.year === undefined && new Set(keys).size === keys.length;
}

function pieceAt(line: string, at: number, locale: Locale): { said: DateSaid; end: number } | undefined {
  for (const [pattern, read] of DATE_RULES[locale]) {
    pattern.lastIndex = at;
    const match = pattern.exec(line);
    const said = match && read(match.groups ?? {});
    if (said) return { said, end: at + match[0].length };
  }
  return undefined;
}

/** April, Domingo and Thu are people too, and "may" and "sat" are verbs. */
function isMereName(mention: DateMention, locale: Locale): boolean {
  const { said, text, before } = mention;
  const isName = /^(?:domingo|mon|tue|wed|thu|sat|sun)$/.test(text) || Object.keys(said).join() === "month";
  const isIntroduced = /\b(?:in|of|next|this|early|late|mid|en|el|de|para)$/.test(before);
  return (
    isName &&
    !isIntroduced &&
    (/^may (?:i|be)\b/.test(`${text} ${mention.after}`) || !standsAlone(mention, locale))
  );
}

/** Every date in a line of `withNumerals`. */
export function dateMentions(line: string, locale: Locale): DateMention[] {
  const found: { said: DateSaid; start: number; end: number }[] = [];
  for (const { index } of line.matchAll(/\S+/g)) {
    const last = found.at(-1);
    const piece = index >= (last?.end ?? 0) ? pieceAt(line, index, locale) : undefined;
    if (!piece) continue;
    if (last && GLUE.test(line.slice(last.end, index)) && areOneDate(last.said, piece.said))
      Object.assign(last, { said: { ...last.said, ...piece.said }, end: piece.end });
    else found.push({ ...piece, start: index });
  }
  return found
    .map(({ said, start, end }) => ({ said, ...spanOf(line, start, end) }))
    .filter((mention) => !isMereName(mention, locale));
}

/** The line with "@" in the place of each date, so that its numbers are not taken for anything else. */
export function withoutDates(line: string, locale: Locale): string {
  return dateMentions(line, locale).reduceRight((rest, { before, text }) => {
    const start = before ? before.length + 1 : 0;
    // "Tonight" tells the time of day as well.
    const part =
      /(?:tonight|(?:this|esta|last) (?:morning|afternoon|evening|night|manana|tarde|noche))$/.exec(text);
    return `${rest.slice(0, start)}@${part ? ` ${part[0]}` : ""}${rest.slice(start + text.length)}`;
  }, line);
}

// A transcript is searched without a clock, but no call takes place before this year.
const FIRST_YEAR_OF_USE = 2026;
const LAST_SHORT_FUTURE_YEAR = 39;
const PAST_CUE =
  /\b(?:born|birth|birthday|birthdate|dob|happened|naci|nacio|nacid[oa]|nacimiento|cumpleanos|ocurrio)(?: (?:,|date|is|was|on|in|the|es|fue|el|en|un|dia))*$/;

function leaning({ said, before }: DateMention): When | undefined {
  const { year, which, days, weeks, months, years, plus } = said;
  const count = plus ?? days ?? weeks ?? months ?? years ?? 0;
  if (count !== 0) return count > 0 ? "future" : "past";
  if (which) return which === "last" ? "past" : "future";
  const full = year === undefined || year > 99 ? year : year + (year > LAST_SHORT_FUTURE_YEAR ? 1900 : 2000);
  return (full ?? FIRST_YEAR_OF_USE) < FIRST_YEAR_OF_USE || PAST_CUE.test(before) ? "past" : undefined;
}

/** Those that could be the date asked for. In a longer sentence, a plain "Tuesday" is one to come. */
export function suited(
  mentions: readonly DateMention[],
  when: When | undefined,
  locale: Locale,
): DateMention[] {
  if (!when) return [...mentions];
  const meant = mentions.filter(
    (it) => (leaning(it) ?? (standsAlone(it, locale) ? when : "future")) === when,
  );
  // "How are you today? I'd like Friday" names one day.
  const isAside = ({ said, before }: DateMention): boolean =>
    said.days === 0 && /\b(?:you|calling|called|esta|llamo)$/.test(before);
  return meant.filter((it) => !isAside(it));
}

/** "The second Friday" counts from a day that was not named. */
const ONE_OF_SEVERAL =
  /\b(?:(?:the|every) (?:following|other|1st|2nd|3rd|[45]th)|otro|primer|segundo|tercer|ultimo)$/;

/** The date that the caller put forward, unless they named two or ruled one out. */
export function soleDate(mentions: readonly DateMention[], locale: Locale): DateMention | undefined {
  const isDoubtful = (it: DateMention): boolean =>
    isNegated(it, locale) ||
    isOneOfRange(it) ||
    (Object.keys(it.said).join() === "weekday" && ONE_OF_SEVERAL.test(it.before)) ||
    /^(?:(?:after|before) (?:next|last|that)|week\b|en (?:8|15)\b)/.test(it.after);
  if (isCorrected(mentions.at(-1), locale)) return undefined;
  const [first] = mentions;
  return mentions.every((it) => it.text === first?.text && !isDoubtful(it)) ? first : undefined;
}
