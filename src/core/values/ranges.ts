import type { Locale } from "../language.ts";
import type { Span } from "./transcript.ts";

/** "Ten or eleven", "before Friday": it only marks out a range. Takes a span of `withNumerals`. */
export function isOneOfRange({ before, after }: Span): boolean {
  return (
    /(?:\d(?:st|nd|rd|th| [ap]m)?(?: ,)? (?:or|o|u|through|al|hasta|no(?: ,)?)|\b(?:before|after|until|till|between|than|entre|hasta|(?:antes|despues|partir) del?)|\b(?:between|entre) .{1,20} (?:and|y))(?: the| el| las?)?$/.test(
      before,
    ) ||
    /^(?:, )?(?:or|o|u|to|through|al|hasta|no(?: ,)?) (?:the |el |(?:a )?las )?\d/.test(after) ||
    /^(?:, )?(?:or (?:later|earlier|sooner|after|before)|o (?:despues|antes|mas tarde)|en adelante)\b/.test(
      after,
    )
  );
}

const INEXACT: Record<Locale, Record<"before" | "after", RegExp>> = {
  en: {
    // "How about forty" and "send over forty" mean forty.
    before:
      /\b(?:(?<!\b(?:how|what|call|calling|ask|asking|question) )about|(?<!\b(?:send|transfer|move|wire) )over|around|roughly|approximately|almost|nearly|than|at least|at most|up to|under|above|below|between|all but|twice|times|few|several|couple(?: of)?)$/,
    after:
      /^(?:(?:, )?(?:or (?:so|more|less|fewer)|at least|at most|more or less)|ish|something|odd|less)\b|^times \S|^(?:plus|\+)(?: ,|$)/,
  },
  es: {
    before:
      /\b(?:un[oa]s|como|casi|hasta|entre|aproximadamente|(?:mas|menos|cerca|alrededor|par) de|(?:al|lo|o) menos|vari[oa]s)$/,
    after: /^(?:, )?(?:y (?:pico|tant[oa]s|algo)|mas o menos|o mas|o menos|aproximadamente)\b/,
  },
};

/** "About forty", "at least three", "a few hundred": the quantity is not the number that was said. */
export const isInexact = ({ before, after }: Span, locale: Locale): boolean =>
  INEXACT[locale].before.test(before) || INEXACT[locale].after.test(after);
