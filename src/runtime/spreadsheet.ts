const SIGN = String.raw`[=+\-@＝＋－＠﹦﹢﹣﹫−]`;
const FORMULA = new RegExp(String.raw`^[\t\r]|^[\s\p{Cf}]*${SIGN}`, "u");
const FIGURES = /^[\d\s.,:/e$%-]+$/i;
const CONSTANT = /^\s*(true|false|verdadero|falso|#[\w/]+[!?]?)\s*$/i;

/** Where lists are written with semicolons, Excel starts a new cell at each, and a row at a line's end, whatever the quotes. */
export const BEFORE_FORMULA: RegExp = new RegExp(String.raw`[;\t\r\n](?=(?:[^\S\t\r\n]|")*${SIGN})`, "g");

/** The words that can stand beside the digits of a date, a time or an amount, in English or Spanish. */
const BESIDE_DIGITS = new RegExp(
  `^(${[
    "jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?",
    "ene(ro)?|febrero|marzo|abr(il)?|mayo|junio|julio|ago(sto)?|septiembre|octubre|noviembre|dic(iembre)?|de",
    "(mon|tue|wed|thu|fri|sat|sun)|(mon|tues|wednes|thurs|fri|satur|sun)day",
    "[ap]m?|m|e|t|r|kr|us|usd|eur|gbp|chf|mxn",
  ].join("|")})$`,
  "i",
);

function looksLikeValue(given: string): boolean {
  const text = given.normalize("NFKC");
  const words = text.match(/\p{L}+/gu) ?? [];
  return /\p{Nd}/u.test(text) && words.every((word) => BESIDE_DIGITS.test(word));
}

/** Puts `'` before whatever a spreadsheet would run as a formula, or turn into a number. */
export function asText(text: string, isValue: boolean = FIGURES.test(text)): string {
  return (isValue || FORMULA.test(text) ? "'" : "") + text.replace(BEFORE_FORMULA, "$&'");
}

/** For a person's words, which can also spell a date, a time or a constant. An id could look like one by chance. */
export function wordsAsText(text: string): string {
  return asText(text, FIGURES.test(text) || CONSTANT.test(text) || looksLikeValue(text));
}
