import { type Locale, PLAIN_ENGLISH } from "../language.ts";
import { centsOfNumeral, centsOfWords } from "./money-words.ts";
import { textOf } from "./transcript.ts";
import { NO_SETTING, type Value, type ValueOptions } from "./value.ts";

function checkCents(cents: number): void {
  if (!Number.isSafeInteger(cents)) throw new RangeError(`Money is whole cents, and ${cents} is not.`);
}

/**
 * Whole cents as a dollar amount.
 *
 * @example formatMoney(125050) // "$1,250.50"
 */
export function formatMoney(cents: number): string {
  checkCents(cents);
  const rest = Math.abs(cents) % 100;
  const dollars = String((Math.abs(cents) - rest) / 100).replace(/\B(?=(\d{3})+$)/g, ",");
  return `${cents < 0 ? "-" : ""}$${dollars}.${String(rest).padStart(2, "0")}`;
}

/** A Spanish voice may read "$" as pesos, a comma as a decimal point and "1 dólar" as "uno dólar". */
function saySpanish(amount: number): string {
  checkCents(amount);
  if (amount < 0) return `menos ${saySpanish(-amount)}`;
  const cents = amount % 100;
  const dollars = (amount - cents) / 100;
  const whole =
    dollars === 1 ? "un dólar" : `${dollars} ${dollars > 0 && dollars % 1e6 === 0 ? "de " : ""}dólares`;
  const rest = cents === 1 ? "un centavo" : `${cents} centavos`;
  return cents === 0 ? whole : dollars === 0 ? rest : `${whole} con ${rest}`;
}

const WORDS: Record<Locale, Record<"unreadable" | "zero" | "help", string> & { say(cents: number): string }> =
  {
    en: {
      unreadable: "must be in dollars and whole cents.",
      zero: "must be more than zero.",
      help: "Key in the amount, with star for the decimal point, then pound.",
      say: formatMoney,
    },
    es: {
      unreadable: "debe ser una cantidad en dólares y centavos.",
      zero: "debe ser mayor que cero.",
      help: "Marque la cantidad, con asterisco para el punto decimal, y luego la tecla de numeral.",
      say: saySpanish,
    },
  };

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
    parse(raw, { language } = NO_SETTING) {
      const { unreadable, zero } = WORDS[language.locale];
      const value = centsOfNumeral(textOf(raw));
      if (value === undefined) return { ok: false, hint: unreadable };
      return value > 0 ? { ok: true, value } : { ok: false, hint: zero };
    },
    fromWords(text, { locale } = PLAIN_ENGLISH) {
      const cents = centsOfWords(text, locale);
      return cents === undefined ? undefined : formatMoney(cents);
    },
    readBack: (cents, { locale }) => WORDS[locale].say(cents),
    keypad: {
      progress: (keys) => (!/^\d/.test(keys) ? "foreign" : /\*\d\d$/.test(keys) ? "full" : "more"),
      read: (keys) => keys.replace("*", "."),
      help: ({ locale }) => WORDS[locale].help,
    },
  };
}
