import type { Locale } from "../language.ts";
import { isNumberWord } from "./number-words.ts";
import type { Span } from "./transcript.ts";

interface Words {
  /** Something else may follow in the place of what was just said. */
  cue: string;
  /** May stand around a cue. */
  idle: string;
  /** Takes back what was just said, whatever follows. */
  withdrawal: RegExp;
}

const WORDS: Record<Locale, Words> = {
  en: {
    cue: "no|nope|sorry|actually|wait|or|rather|correction|i meant?|make (?:that|it)",
    idle: ",|um|uh|er|well|maybe|the|its|it is|thats|lets (?:do|say)|say",
    withdrawal: /^(?:, )?(?:no (?:, )?wait(?! time)|wait (?:, )?no|scratch that|never ?mind|is wrong)\b/,
  },
  es: {
    cue: "no|perdon|disculpe|digo|mejor(?: dicho)?|o|u|espere|espera|quise decir|quiero decir",
    idle: ",|eh|este|bueno|quizas|el|es|son|que sean?",
    withdrawal: /^(?:, )?(?:no (?:, )?esper[ae]|olvidelo|olvidalo|me equivoque)\b/,
  },
};

const patternFor = ({ cue, idle }: Words): RegExp =>
  new RegExp(`^(?:(?:${idle}) )*(?:${cue}) (?:(?:${cue}|${idle}) )*`);
const CORRECTION: Record<Locale, RegExp> = { en: patternFor(WORDS.en), es: patternFor(WORDS.es) };

/** If words such as "sorry, I mean" start at `at`, where the replacement would start. */
export function endOfCorrection(words: readonly string[], at: number, locale: Locale): number | undefined {
  const [found] = CORRECTION[locale].exec(`${words.slice(at).join(" ")} `) ?? [];
  return found === undefined ? undefined : at + found.split(" ").length - 1;
}

/** "Savings, no wait". */
export const isWithdrawn = ({ after }: Pick<Span, "after">, locale: Locale): boolean =>
  WORDS[locale].withdrawal.test(after);

/** "March fourth, sorry, fifth". How much of the value the new number replaces is not known. */
export function isCorrected(span: Span | undefined, locale: Locale): boolean {
  if (!span) return false;
  const words = span.after.split(" ");
  const next = words[endOfCorrection(words, 0, locale) ?? -1] ?? "";
  return isWithdrawn(span, locale) || /^\$?\d/.test(next) || isNumberWord(next, locale);
}
