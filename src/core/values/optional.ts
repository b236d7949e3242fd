import type { Locale } from "../language.ts";
import { readBackOf } from "./params.ts";
import type { Value } from "./value.ts";
import { checkInner } from "./value-checks.ts";

export const NONE: Record<Locale, string> = { en: "none", es: "ninguno" };

export const isNone = (raw: unknown): boolean =>
  typeof raw === "string" && /^(none|ningun[oa])\.?$/i.test(raw.trim());

const NO_WISH =
  /^(any ?(time|day|one)?|whenever|no preference|(it )?does(n['’]t| not) matter|cualquier(a| hora| día)|(me )?da igual)\.?$/i;

/**
 * A value that may be left out. The machine then gets undefined.
 *
 * @example params: { email: optional(email()) }
 */
export function optional<T>(value: Value<T>): Value<T | undefined> {
  checkInner("What optional() takes", value);
  const { spell } = value;
  return {
    ...value,
    optional: true,
    parse(raw, setting) {
      // Models also send an empty string for what they were not told.
      if (raw === undefined || raw === null || raw === "") return { ok: true, value: undefined };
      const parsed = value.parse(raw, setting);
      // Almost any word could be a name, but nobody is called "None".
      const doubted = !parsed.ok || value.kind === "name";
      return doubted && (isNone(raw) || (typeof raw === "string" && NO_WISH.test(raw.trim())))
        ? { ok: true, value: undefined }
        : parsed;
    },
    readBack: (given, language) =>
      given === undefined || given === null ? NONE[language.locale] : readBackOf(value, given, language),
    spell:
      spell &&
      ((given, language) =>
        given === undefined || given === null ? NONE[language.locale] : spell(given, language)),
  };
}
