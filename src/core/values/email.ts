import { type Locale, PLAIN_ENGLISH } from "../language.ts";
import { type Address, findAddresses } from "./email-words.ts";
import { sayLetter, spellCharacter } from "./spelling.ts";
import { searchableText } from "./tokens.ts";
import { DICTATION_PAUSE_MS, NO_SETTING, type Value, type ValueOptions } from "./value.ts";
import { checkOptions } from "./value-checks.ts";

const MAX_LENGTH = 254;
const ADDRESS = /^(?=[^@]{1,64}@)[a-z\d_+'-]+(?:\.[a-z\d_+'-]+)*@(?:[a-z\d]+(?:-+[a-z\d]+)*\.)+[a-z]{2,}$/;

type Sign = "@" | "." | "_" | "-" | "+" | "'";

const WORDS: Record<Locale, { hint: string; spell: string; which: string; signs: Record<Sign, string> }> = {
  en: {
    hint: "must be an email address.",
    spell: "Could you spell the whole email address for me, letter by letter?",
    which: "Which one email address should I use?",
    signs: { "@": "at", ".": "dot", _: "underscore", "-": "dash", "+": "plus", "'": "apostrophe" },
  },
  es: {
    hint: "debe ser una dirección de correo.",
    spell: "¿Podría deletrearme toda la dirección de correo, letra por letra?",
    which: "¿Cuál de las direcciones de correo debo usar?",
    signs: { "@": "arroba", ".": "punto", _: "guion bajo", "-": "guion", "+": "más", "'": "apóstrofo" },
  },
};

const isAddress = (text: string): boolean => text.length <= MAX_LENGTH && ADDRESS.test(text);

function addressIn(text: string, locale: Locale): Address | "several" | undefined {
  if (isAddress(text.toLowerCase())) return { address: text.toLowerCase(), unclear: false };
  const found = findAddresses(text, locale).filter((it) => !it || isAddress(it.address));
  return new Set(found.map((it) => it?.address)).size > 1 ? "several" : found[0];
}

function sayAddress(
  address: string,
  locale: Locale,
  sayWord: (word: string) => string,
  between: string,
): string {
  const parts = address.match(/[a-z]+|./g) ?? [];
  return parts.map((part) => WORDS[locale].signs[part as Sign] ?? sayWord(part)).join(between);
}

/**
 * An email address, in lower case. It has no keypad entry.
 *
 * @example params: { email: email() } // "j dot doe at example dot com" arrives as "j.doe@example.com"
 */
export function email(options: ValueOptions = {}): Value<string> {
  checkOptions("email", options);
  return {
    ...options,
    kind: "email",
    pauseMs: DICTATION_PAUSE_MS,
    schema: { type: "string", description: "An email address, written out or in the caller's own words." },
    parse(raw, { language: { locale } } = NO_SETTING) {
      const { hint, spell, which } = WORDS[locale];
      const found = addressIn(searchableText(raw), locale);
      if (!found) return { ok: false, hint };
      if (found === "several") return { ok: false, hint, question: which };
      return found.unclear ? { ok: false, hint, question: spell } : { ok: true, value: found.address };
    },
    fromWords(words, { locale } = PLAIN_ENGLISH) {
      const text = searchableText(words);
      const found = addressIn(text, locale);
      if (!found || found === "several") return undefined;
      return found.unclear ? text : found.address;
    },
    readBack(address, { locale }) {
      const letters = (word: string): string => [...word].map((it) => sayLetter(it, locale)).join(" ");
      const plain = sayAddress(address, locale, (word) => (word.length > 1 ? word : letters(word)), " ");
      const heard = addressIn(plain, locale);
      // Said as words, "one@" would be heard as "1@", and "jay@" as "j@".
      if (typeof heard === "object" && heard.address === address && !heard.unclear) return plain;
      return sayAddress(
        address,
        locale,
        (word) => (/^(com|org|net)$/.test(word) ? word : letters(word)),
        " ",
      );
    },
    spell: (address, { locale }) =>
      sayAddress(
        address,
        locale,
        (word) => [...word].map((it) => spellCharacter(it, locale)).join(", "),
        ", ",
      ),
  };
}
