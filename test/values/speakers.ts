import { languageFor } from "../../src/core/language.ts";

export const en = languageFor("en", { timeZone: "America/Los_Angeles" });
export const es = languageFor("es", { timeZone: "America/Los_Angeles" });

/** Monday 4 January 2027, at noon in Los Angeles. */
export const MONDAY = Date.parse("2027-01-04T20:00:00Z");

/** What a caller's turns come to: the value, the question, the hint, or nothing if nothing was found. */
export function heard(value, language, turns, now = MONDAY) {
  let parsed = null;
  for (const turn of [turns].flat()) {
    const raw = value.fromWords(turn, language);
    if (raw === undefined) return undefined;
    parsed = value.parse(raw, { language, now, kept: JSON.parse(JSON.stringify(parsed?.keep ?? null)) });
  }
  return parsed.ok ? parsed.value : (parsed.question ?? parsed.hint);
}

export function keyed(value, language, keys) {
  const parsed = value.parse(value.keypad.read(keys, language), { language, now: MONDAY });
  return parsed.ok ? parsed.value : undefined;
}
