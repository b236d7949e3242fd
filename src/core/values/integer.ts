import { FlowError } from "../errors.ts";
import { type Language, type Locale, PLAIN_ENGLISH } from "../language.ts";
import { isCorrected } from "./corrections.ts";
import { withoutDates } from "./date-mentions.ts";
import { withNumerals } from "./numerals.ts";
import { isInexact, isOneOfRange } from "./ranges.ts";
import { timeMentions } from "./time-mentions.ts";
import { betweenTokens, isNegated, type Span, spanOf, standsAlone, textOf, tokensOf } from "./transcript.ts";
import { NO_SETTING, type Value, type ValueOptions } from "./value.ts";
import { checkOptions } from "./value-checks.ts";

export interface IntegerOptions extends ValueOptions {
  /** Defaults to 0. */
  min?: number;
  max?: number;
}

interface Words extends Record<"minus" | "help" | "helpSigned", string> {
  hint(min: string, max?: string): string;
  numeral: RegExp;
}

const WORDS: Record<Locale, Words> = {
  en: {
    minus: "minus",
    hint: (min, max) => `must be a whole number${max ? ` from ${min} to ${max}` : `, ${min} or more`}.`,
    help: "Key in the number, then pound.",
    helpSigned: "Key in the number, with star for minus, then pound.",
    numeral: /^(?:\d{1,15}|\d{1,3}(?:,\d{3}){1,4})$/,
  },
  es: {
    minus: "menos",
    hint: (min, max) => `debe ser un número entero${max ? ` entre ${min} y ${max}` : `, ${min} o más`}.`,
    help: "Marque el número y luego la tecla de numeral.",
    helpSigned: "Marque el número, con asterisco para el signo menos, y luego la tecla de numeral.",
    numeral: /^(?:\d{1,15}|\d{1,3}(?:[,.]\d{3}){1,4})$/,
  },
};

const NUMBER = betweenTokens("\\d[\\d.,]*|(?:a|una) (?:dozen|docena)|none|ningun[oa]?|una?", "g");
const NAMED = /dozen|docena/;
const NOT_A_COUNT = /^(?:dollars?|bucks?|cents?|dolar(?:es)?|centavos?|moment|momento|sec|2nd|segundo)\b/;
const NOT_WHOLE =
  /\b(?:point|punto|coma|and a (?:half|quarter)|(?<!\blas? \S+ )y medi[oa]|half a|media docena)\b|\d (?:dozen|docenas|hundred|thousand|million|billion|mil|millones|k|percent)\b/;

function integerIn(text: string, { locale, translate }: Language, label = ""): number | undefined {
  const signed = text.replace(/(?<![\p{L}\d])[-−–](?=\d)/gu, `${WORDS[locale].minus} `);
  const line = withoutDates(withNumerals(signed, locale), locale);
  if (NOT_WHOLE.test(line)) return undefined;
  const times = timeMentions(line, locale).filter(
    (it) => /[ :]/.test(it.text.replace(/^(?:at|las) /, "")) || /\b(?:at|las?)$/.test(it.before),
  );
  const isTime = ({ before, after }: Span): boolean =>
    times.some((it) => before.length >= it.before.length && after.length >= it.after.length);
  const nouns = ["persona", ...tokensOf(translate(label))];
  // "Una cita" and "the blue one" count nothing.
  const isCount = (span: Span): boolean =>
    /^una?$/.test(span.text)
      ? locale === "es" &&
        (standsAlone(span, locale) || nouns.some((it) => it.replace(/e?s$/, "") === span.after.split(" ")[0]))
      : span.text !== "1" ||
        !/\b(?:(?:the|that|this|which)(?: \S+)?|no)$/.test(span.before) ||
        /\bis$/.test(span.before);
  const spans = [...line.matchAll(NUMBER)]
    .map(({ index, 0: found }) => spanOf(line, index, index + found.length))
    .filter((span) => isCount(span) && !isTime(span) && !NOT_A_COUNT.test(span.after));
  const values = spans.map((span) => {
    const { text: said, before, after } = span;
    const isSigned = /\b(?:minus|negative|menos)$/.test(before);
    if (isNegated(span, locale) || isOneOfRange(span) || /^\d/.test(after)) return undefined;
    if (isCorrected(span, locale) || isInexact(span, locale)) return undefined;
    if (!/^\d/.test(said)) return NAMED.test(said) ? 12 : said.startsWith("n") ? 0 : 1;
    if (!WORDS[locale].numeral.test(said)) return undefined;
    return Number(said.replace(/\D/g, "")) * (isSigned ? -1 : 1) + 0;
  });
  return values.length === 1 ? values[0] : undefined;
}

/**
 * A whole number from `min` to `max`.
 *
 * @example params: { guests: integer({ min: 1, max: 12 }) } // "a table for four" arrives as 4
 */
export function integer(given: IntegerOptions = {}): Value<number> {
  checkOptions("integer", given, ["min", "max"]);
  const { min = 0, max, ...options } = given;
  const most = max ?? Number.MAX_SAFE_INTEGER;
  for (const [name, bound] of Object.entries({ min, max: most }))
    if (!Number.isSafeInteger(bound))
      throw new FlowError(`integer(): ${name} is ${bound}, which is no whole number.`);
  if (min > most) throw new FlowError(`integer(): min (${min}) is above max (${max}).`);
  const say = (value: number, { locale }: Language): string =>
    value < 0 ? `${WORDS[locale].minus} ${-value}` : String(value);
  return {
    ...options,
    kind: "integer",
    schema: { type: "integer", minimum: min, ...(max !== undefined && { maximum: max }) },
    parse(raw, { language } = NO_SETTING) {
      const text = textOf(raw);
      const isNumeral = typeof raw === "number" || /^-?\d{1,16}$/.test(text);
      const value = isNumeral ? Number(text) + 0 : integerIn(text, language, options.label);
      if (value !== undefined && Number.isInteger(value) && value >= min && value <= most)
        return { ok: true, value };
      const hint = WORDS[language.locale].hint(
        say(min, language),
        max === undefined ? max : say(max, language),
      );
      return { ok: false, hint };
    },
    fromWords: (text, language = PLAIN_ENGLISH) => integerIn(text, language, options.label),
    readBack: say,
    keypad: {
      progress(keys) {
        if (!(min < 0 ? /^[\d*]/ : /^\d/).test(keys)) return "foreign";
        const limit = keys.startsWith("*") ? -min : most;
        return keys !== "*" && Number(keys.replace("*", "")) * 10 > limit ? "full" : "more";
      },
      read: (keys) => (/^\*?\d+$/.test(keys) ? keys.replace("*", "-") : ""),
      help: ({ locale }) => WORDS[locale][min < 0 ? "helpSigned" : "help"],
    },
  };
}
