import type { Locale } from "../language.ts";
import { NO_SETTING, type Value, type ValueOptions } from "./value.ts";

const MAX_LENGTH = 1_000;

const HINTS: Record<Locale, Record<"long" | "empty", string>> = {
  en: { long: "is too long.", empty: "must be some words." },
  es: { long: "es demasiado largo.", empty: "debe tener algunas palabras." },
};

/**
 * The caller's own words, up to 1,000 characters. It has no keypad entry.
 *
 * @example params: { message: text() }
 */
export function text(options: ValueOptions = {}): Value<string> {
  return {
    ...options,
    kind: "text",
    schema: { type: "string", minLength: 1, maxLength: MAX_LENGTH },
    parse(raw, { language } = NO_SETTING) {
      const { long, empty } = HINTS[language.locale];
      const value = typeof raw === "string" ? raw.trim() : "";
      if (value.length > MAX_LENGTH) return { ok: false, hint: long };
      return value ? { ok: true, value } : { ok: false, hint: empty };
    },
    fromWords: (words) => words.trim() || undefined,
    readBack: (words) => words,
  };
}
