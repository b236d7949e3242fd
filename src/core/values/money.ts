import { wordsOf } from "../words.ts";
import { readWhole, SCALES, SMALL_NUMBERS } from "./number-words.ts";
import type { Value, ValueOptions } from "./value.ts";

const DOLLAR_WORDS = new Set(["dollar", "dollars", "buck", "bucks"]);
const CENT_WORDS = new Set(["cent", "cents"]);
const AFTER_BARE_AMOUNT = new Set([undefined, "please", "thanks", "thank", "from", "to"]);
const NOT_PLAIN_DOLLARS =
  /[€£¥]|(?:^|\s)[-−]\$?\d|\$[-−]|\b(?:minus|negative|not|half|quarter|percent|grand|billion|euros?|pounds?|pesos?)\b|\d\s?[km%](?!\p{L})/iu;

/**
 * Whole cents as a dollar amount.
 *
 * @example formatMoney(125050) // "$1,250.50"
 */
export function formatMoney(cents: number): string {
  if (!Number.isSafeInteger(cents)) throw new RangeError(`Money is whole cents, and ${cents} is not.`);
  const rest = Math.abs(cents) % 100;
  const dollars = String((Math.abs(cents) - rest) / 100).replace(/\B(?=(\d{3})+$)/g, ",");
  return `${cents < 0 ? "-" : ""}$${dollars}.${String(rest).padStart(2, "0")}`;
}

/** Read as text, because 19.99 * 100 is not a whole number in floating point. */
function centsOfNumeral(text: string): number | undefined {
  const match = /^\$?(?=\.?\d)(\d{1,3}(?:,\d{3}){1,3}|\d{0,12})(?:\.(\d{0,2}))?$/.exec(text);
  if (!match) return undefined;
  return Number(match[1]?.replaceAll(",", "")) * 100 + Number((match[2] ?? "").padEnd(2, "0"));
}

function centsOfDollars(words: readonly string[]): number | undefined {
  if (words.join() === "a") return 100;
  if (words.length === 1 && /\d/.test(words[0] ?? "")) return centsOfNumeral(words[0] ?? "");
  const point = words.indexOf("point");
  const whole = readWhole(point < 0 ? words : words.slice(0, point));
  if (whole === undefined) return undefined;
  if (point < 0) return whole * 100;
  const tail = words.slice(point + 1);
  const decimals = readWhole(tail) ?? tail.map((word) => SMALL_NUMBERS.get(word) ?? "?").join("");
  return tail.length === 0 ? undefined : centsOfNumeral(`${whole}.${decimals}`);
}

function centsOfWords(text: string): number | undefined {
  if (NOT_PLAIN_DOLLARS.test(text)) return undefined;
  const all = wordsOf(text).flatMap((word) => (word.startsWith("$") ? [word.slice(1), "dollars"] : [word]));
  const isUnit = (word: string): boolean => DOLLAR_WORDS.has(word) || CENT_WORDS.has(word);
  const isAmount = (word: string, at: number): boolean =>
    /\d/.test(word) ||
    SMALL_NUMBERS.has(word) ||
    SCALES.has(word) ||
    isUnit(word) ||
    (word === "a" && (SCALES.has(all[at + 1] ?? "") || isUnit(all[at + 1] ?? "")));
  const end = all.findLastIndex(isAmount) + 1;
  const words = all.slice(all.findIndex(isAmount), end);
  // "One second" is not a dollar.
  if (!words.some(isUnit) && !AFTER_BARE_AMOUNT.has(all[end])) return undefined;

  const split = words.findIndex((word) => DOLLAR_WORDS.has(word));
  if (split < 0 && !CENT_WORDS.has(words.at(-1) ?? "")) return centsOfDollars(words);
  const dollars = split < 0 ? 0 : centsOfDollars(words.slice(0, split));
  const tail = words.slice(split + 1).filter((word) => word !== "and" && !isUnit(word));
  if (tail.length === 0) return split < 0 ? undefined : dollars;
  const cents = readWhole(tail);
  const twoAmounts = words.slice(split + 1).some((word, at) => at > 0 && DOLLAR_WORDS.has(word));
  if (dollars === undefined || cents === undefined || twoAmounts) return undefined;
  return split >= 0 && (cents > 99 || dollars % 100 !== 0) ? undefined : dollars + cents;
}

/**
 * An amount in dollars, above zero. The machine receives whole cents. On a keypad, `*` is the decimal point.
 *
 * @example params: { amount: money() } // "forty dollars and five cents" arrives as 4005
 */
export function money(options: ValueOptions = {}): Value<number> {
  return {
    ...options,
    kind: "money",
    schema: { type: "string", description: 'In dollars, such as "40" or "1250.50".' },
    parse(raw) {
      const text = typeof raw === "string" || typeof raw === "number" ? String(raw).trim() : "";
      const value = centsOfNumeral(text);
      if (value === undefined) return { ok: false, hint: "must be in dollars and whole cents." };
      return value > 0 ? { ok: true, value } : { ok: false, hint: "must be more than zero." };
    },
    fromWords(text) {
      const cents = centsOfWords(text);
      return cents === undefined ? undefined : formatMoney(cents);
    },
    keypad: {
      progress: (keys) => (!/^\d/.test(keys) ? "foreign" : /\*\d\d$/.test(keys) ? "full" : "more"),
      read: (keys) => keys.replace("*", "."),
    },
  };
}
