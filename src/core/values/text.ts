import type { Value, ValueOptions } from "./value.ts";

const MAX_LENGTH = 1_000;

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
    parse(raw) {
      const value = typeof raw === "string" ? raw.trim() : "";
      if (value.length > MAX_LENGTH) return { ok: false, hint: "is too long." };
      return value ? { ok: true, value } : { ok: false, hint: "must be some words." };
    },
    fromWords: (words) => words.trim() || undefined,
  };
}
