import type { ActionView } from "./action-views.ts";
import type { Flow } from "./flow.ts";
import { BUILT_IN, type Language, type Locale } from "./language.ts";
import type { Value } from "./values/value.ts";
import { listOf } from "./words.ts";

export const CHANGE_LANGUAGE = "call.change_language";
export const LANGUAGE_KEY = "8";
export const SET_LANGUAGE = "ringfence.setLanguage";

export interface SetLanguageAction {
  type: typeof SET_LANGUAGE;
  params: { locale: Locale };
}

/**
 * A machine action that changes the call's language to another of the flow's.
 *
 * @example onDone: { guard: ({ event }) => event.output.prefersSpanish, actions: setLanguage("es") }
 */
export function setLanguage(locale: Locale): SetLanguageAction {
  return { type: SET_LANGUAGE, params: { locale } };
}

/** The action by which a caller asks for another language. With none named, as by its key, it is the next one. */
export function languageChange(
  { languages }: Flow,
  { locale }: Language,
): Omit<ActionView, "keypadOnly"> | undefined {
  const locales = [...languages.keys()];
  const next = locales[(locales.indexOf(locale) + 1) % locales.length];
  if (!next || next === locale) return undefined;
  const language: Value<Locale> = {
    kind: "language",
    optional: true,
    schema: { type: "string", enum: locales },
    parse(raw) {
      const value = locales.find((it) => it === (raw ?? next));
      return value ? { ok: true, value } : { ok: false, hint: `must be ${listOf(locales, "or")}.` };
    },
    fromWords: () => undefined,
  };
  const others = locales.filter((it) => it !== locale).map((it) => `${BUILT_IN[it].name} (${it})`);
  return {
    name: CHANGE_LANGUAGE,
    description: `The caller speaks, or asks for, ${listOf(others, "or")}. Take it before any other action`,
    params: { language },
    phrases: BUILT_IN[next].names,
    key: LANGUAGE_KEY,
    consent: false,
  };
}
