import { languageFor, PLAIN_ENGLISH } from "../../src/core/language.ts";

export const LANGUAGES = { en: PLAIN_ENGLISH, es: languageFor("es", { timeZone: "UTC" }) };
export const SEEDED = { seed: 5, numRuns: 300 };

export const settingOf = (locale, kept?) => ({ language: LANGUAGES[locale], now: 0, kept });

/** Takes each turn as the local engine does: finds the value, and parses it with what was kept and stored. */
export function hear(value, locale, ...turns) {
  let parsed = { ok: false, keep: undefined };
  for (const turn of turns) {
    const raw = value.fromWords(turn, LANGUAGES[locale]);
    if (raw === undefined) return undefined;
    parsed = value.parse(raw, settingOf(locale, parsed.keep && JSON.parse(JSON.stringify(parsed.keep))));
  }
  return parsed;
}

export const ok = (value) => ({ ok: true, value });
