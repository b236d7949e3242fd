import { FlowError } from "../errors.ts";
import { type Locale, PLAIN_ENGLISH } from "../language.ts";
import { isCorrected } from "./corrections.ts";
import { digitRuns, spaced } from "./digit-runs.ts";
import { agreed, isNegated, textOf } from "./transcript.ts";
import { DICTATION_PAUSE_MS, NO_SETTING, type Value, type ValueOptions } from "./value.ts";

const WORDS: Record<Locale, Record<"hint" | "help", (length: number) => string>> = {
  en: {
    hint: (length) => `must be ${length} ${length === 1 ? "digit" : "digits"}.`,
    help: (length) => `Key in the ${length === 1 ? "digit" : `${length} digits`}.`,
  },
  es: {
    hint: (length) => `debe tener ${length === 1 ? "un dígito" : `${length} dígitos`}.`,
    help: (length) => `Marque ${length === 1 ? "el dígito" : `los ${length} dígitos`}.`,
  },
};

/** A transcriber writes "twelve thirty-four" as 12:34. In a longer sentence that is a time. */
const AS_A_CLOCK = /^((?:it['’]?s |it is )?\d\d?):(?=\d\d\W*$)/i;

/**
 * Exactly `length` digits, as a string, so that leading zeros stay. They may come over several turns.
 *
 * @example params: { id: digits(6, { label: "customer number" }) }
 */
export function digits(length: number, options: ValueOptions = {}): Value<string> {
  if (!Number.isInteger(length) || length < 1 || length > 32) {
    throw new FlowError(`digits(${length}): the length must be a whole number from 1 to 32.`);
  }
  return {
    ...options,
    kind: "digits",
    length,
    ...(length >= 7 && { pauseMs: DICTATION_PAUSE_MS }),
    schema: {
      type: "string",
      pattern: `^[0-9]{1,${length}}$`,
      description: `Exactly ${length} digits, as the caller gave them. If they give only a part, pass on that part as it comes.`,
    },
    parse(raw, { language, kept } = NO_SETTING) {
      const hint = WORDS[language.locale].hint(length);
      const said = textOf(raw).replace(/(?<=\d)[\s-]+(?=\d)/g, "");
      if (!/^\d+$/.test(said)) return { ok: false, hint };
      const adds = said.length < length && typeof kept === "string" && /^\d+$/.test(kept);
      const value = adds ? kept + said : said;
      if (value.length === length) return { ok: true, value };
      return value.length < length ? { ok: false, hint, keep: value } : { ok: false, hint };
    },
    fromWords(text, { locale } = PLAIN_ENGLISH) {
      const runs = digitRuns(length === 3 || length === 4 ? text.replace(AS_A_CLOCK, "$1") : text, locale);
      const whole = runs.filter((run) => run.digits.length === length);
      const meant = whole.length > 0 || runs.length > 1 ? whole : runs;
      const isRuledOut = meant.some(
        (run) => isNegated(run, locale) || /\b(?:minus|negative)$/.test(run.before),
      );
      return isRuledOut || isCorrected(meant.at(-1), locale)
        ? undefined
        : agreed(meant.map((run) => run.digits));
    },
    readBack: spaced,
    keypad: {
      progress: (keys) => (!/^\d/.test(keys) ? "foreign" : keys.length >= length ? "full" : "more"),
      read: (keys) => keys,
      help: ({ locale }) => WORDS[locale].help(length),
    },
  };
}
