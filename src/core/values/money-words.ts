import type { Locale } from "../language.ts";
import { isCorrected } from "./corrections.ts";
import { dateMentions } from "./date-mentions.ts";
import { numberTokensOf } from "./figures.ts";
import { ARTICLES, isNumberWord, isScale, readSmall, readWhole } from "./number-words.ts";
import { LARGEST_YEAR, withNumerals } from "./numerals.ts";
import { isInexact } from "./ranges.ts";
import { isNegated, type Span, spanOfTokens } from "./transcript.ts";

interface Words {
  dollar: RegExp;
  cent: RegExp;
  point: RegExp;
  /** Stands within an amount, but not at its ends. */
  joiner: RegExp;
  /** What may follow a number that has no unit. "One second" is not a dollar. */
  afterBare: RegExp;
  /** Between two numbers, it makes them rivals. */
  rival: RegExp;
  notPlain: RegExp;
}

const WORDS: Record<Locale, Words> = {
  en: {
    dollar: /^(?:dollar|buck)s?$/,
    cent: /^cents?$/,
    point: /^point$/,
    joiner: /^(?:and|point|oh)$/,
    afterBare: /^(?:|please|thanks|thank|from|to)$/,
    rival: /^(?:to )?(?:(?:or|no|maybe|sorry|actually|wait|i|mean|make|that|it|plus|um|uh|er) )*$/,
    notPlain:
      /\b(?:minus|negative|not|(?:half|quarter)(?! past| after| to \w)|percent|grand|billion|euros?|pounds?|pesos?|cad|aud|mxn|eur|gbp)\b/,
  },
  es: {
    dollar: /^dolar(?:es)?$/,
    cent: /^(?:centavo|centimo)s?$/,
    point: /^(?:punto|coma)$/,
    joiner: /^(?:y|con|de|punto|coma)$/,
    afterBare: /^(?:|por|gracias|de|del|desde|a|al|para)$/,
    rival: /^(?:a )?(?:(?:o|u|no|quizas|perdon|digo|mejor|mas|eh) )*$/,
    notPlain:
      /\b(?:menos(?! cuarto)|negativos?|medio|mitad|por ciento|billon(?:es)?|euros?|libras?|pesos?|cad|aud|mxn|eur|gbp)\b/,
  },
};

const NOT_PLAIN_SIGNS = /(?![$＄])\p{Sc}|(?:^|\s)[-−–]\$?\d|\$[-−–]|\d\s?[km%](?!\p{L})/iu;

/** Read as text, because 19.99 * 100 is not a whole number in floating point. */
export function centsOfNumeral(text: string): number | undefined {
  const match = /^\$?(?=\.?\d)(\d{1,3}(?:,\d{3}){1,3}|\d{0,12})(?:\.(\d{0,2}))?$/.exec(text);
  if (!match) return undefined;
  return Number(match[1]?.replaceAll(",", "")) * 100 + Number((match[2] ?? "").padEnd(2, "0"));
}

/** Spanish is written with either mark for decimals. "1.250" could be both, and stays unreadable. */
const withDecimalPoint = (numeral: string): string =>
  /^(?:(?:\d+|\d{1,3}(?:\.\d{3})+),\d\d?|\d{1,3}(?:\.\d{3}){2,})$/.test(numeral)
    ? numeral.replaceAll(".", "").replace(",", ".")
    : numeral;

function centsOfDollars(words: readonly string[], locale: Locale): number | undefined {
  const [first = ""] = words;
  if (words.join() === "a") return 100;
  if (words.length === 1 && /\d/.test(first))
    return centsOfNumeral(locale === "es" ? withDecimalPoint(first) : first);
  const point = words.findIndex((word) => WORDS[locale].point.test(word));
  const whole = readWhole(point < 0 ? words : words.slice(0, point), locale);
  if (whole === undefined) return undefined;
  if (point < 0) return whole * 100;
  const tail = words.slice(point + 1).map((word) => (word === "oh" ? "zero" : word));
  const digit = (word: string): string | number =>
    /^\d+$/.test(word) ? word : (readSmall([word], locale)?.value ?? "?");
  const decimals = (tail.length > 1 ? readWhole(tail, locale) : undefined) ?? tail.map(digit).join("");
  return tail.length === 0 ? undefined : centsOfNumeral(`${whole}.${decimals}`);
}

function centsOfAmount(amount: readonly string[], locale: Locale): number | undefined {
  const { dollar, cent } = WORDS[locale];
  const words = amount.filter((word) => word !== "de");
  const unit = words.findIndex((word) => dollar.test(word));
  const con = words.indexOf("con");
  const split = con >= 0 && (unit < 0 || con < unit) ? con : unit;
  if (split < 0 && !cent.test(words.at(-1) ?? "")) return centsOfDollars(words, locale);
  const dollars = split < 0 ? 0 : centsOfDollars(words.slice(0, split), locale);
  const rest = words.slice(split + 1);
  const tail = rest
    .filter((word) => !dollar.test(word) && !cent.test(word))
    .filter((word, at) => at > 0 || !/^(?:and|y|con)$/.test(word));
  if (tail.length === 0) return split < 0 ? undefined : dollars;
  const cents = readWhole(tail, locale);
  const twoAmounts = split === unit && rest.some((word, at) => at > 0 && dollar.test(word));
  if (dollars === undefined || cents === undefined || twoAmounts) return undefined;
  return split >= 0 && (cents > 99 || dollars % 100 !== 0) ? undefined : dollars + cents;
}

const LIKE_AN_HOUR = /^(?:[01]?\d|2[0-4])(?:\.?[0-5]\d)?(?!\S)/;

/** A number with no unit may be an hour, a part of a date, or "the second one". */
const isNoAmount = (span: Span, text: string, locale: Locale): boolean =>
  (/\b(?:at|las)$/.test(span.before) && LIKE_AN_HOUR.test(withNumerals(span.text, locale))) ||
  (span.text === "one" && /\b(?:the \S+|that|this)$/.test(span.before)) ||
  dateMentions(withNumerals(text, locale, LARGEST_YEAR), locale).some((date) => /\d/.test(date.text));

/** The one amount in a transcript, in cents. Among other numbers it needs its unit. */
export function centsOfWords(text: string, locale: Locale): number | undefined {
  const { dollar, cent, joiner, afterBare, rival, notPlain } = WORDS[locale];
  const tokens = numberTokensOf(
    text.replace(/(?<=\d ?)usd\b/gi, locale === "es" ? " dolares" : " dollars"),
  ).flatMap((word) =>
    word.startsWith("$") ? [word.slice(1), locale === "es" ? "dolares" : "dollars"] : [word],
  );
  if (tokens.length === 0 || NOT_PLAIN_SIGNS.test(text) || notPlain.test(tokens.join(" "))) return undefined;
  const isUnit = (word = ""): boolean => dollar.test(word) || cent.test(word);
  const isAmount = (word: string, at: number): boolean =>
    ARTICLES.has(word) || (word === "a" && locale === "en")
      ? isScale(tokens[at + 1], locale) || isUnit(tokens[at + 1])
      : /\d/.test(word) || isNumberWord(word, locale) || isUnit(word);
  const wordsIn = (start: number, end?: number): string[] =>
    tokens.slice(start, end).filter((word) => word !== ",");

  const runs: { start: number; end: number }[] = [];
  for (const [at, word] of tokens.entries()) {
    if (!isAmount(word, at)) continue;
    const last = runs.at(-1);
    const gap = last ? wordsIn(last.end, at) : [];
    const isRival = rival.test(gap.map((it) => `${it} `).join(""));
    if (last && (isRival || gap.every((it) => joiner.test(it)))) last.end = at + 1;
    else runs.push({ start: at, end: at + 1 });
  }
  const priced = runs.filter(({ start, end }) => wordsIn(start, end).some(isUnit));
  const [run, another] = priced.length > 0 ? priced : runs;
  if (!run || another) return undefined;
  const span = spanOfTokens(tokens, run.start, run.end);
  const isBare = !isUnit(tokens[run.end - 1]);
  if (isBare && !afterBare.test(wordsIn(run.end)[0] ?? "")) return undefined;
  if (priced.length === 0 && isNoAmount(span, text, locale)) return undefined;
  const isDoubtful = isNegated(span, locale) || isCorrected(span, locale) || isInexact(span, locale);
  const cents = isDoubtful ? undefined : centsOfAmount(wordsIn(run.start, run.end), locale);
  return Number.isSafeInteger(cents) ? cents : undefined;
}
