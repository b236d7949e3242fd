import { type Locale, PLAIN_ENGLISH } from "../language.ts";
import type { Keypad, Value } from "./value.ts";

const HELP: Record<Locale, string> = {
  en: "For more than one, press star between them, and pound only after the last.",
  es: "Para más de uno, marque asterisco entre ellos, y la tecla numeral solo al final.",
};

/** Items parted by `*`. There is none for an item that cannot be keyed, or that has its own use for `*`. */
export function listKeypad({ keypad, kind }: Value, max: number): Keypad | undefined {
  const usesStar = kind === "money" || /\bstar\b/i.test(keypad?.help?.(PLAIN_ENGLISH) ?? "");
  if (!keypad || usesStar) return undefined;
  return {
    progress(keys) {
      const entries = keys.split("*");
      const progress = entries.map((entry, at) =>
        entry ? keypad.progress(entry) : at > 0 && at === entries.length - 1 ? "more" : "foreign",
      );
      if (progress.includes("foreign") || entries.length > max) return "foreign";
      return entries.length === max && progress.at(-1) === "full" ? "full" : "more";
    },
    read: (keys, language) =>
      keys
        .split("*")
        .filter(Boolean)
        .map((entry) => keypad.read(entry, language)),
    help: (language) => `${keypad.help?.(language) ?? ""} ${HELP[language.locale]}`.trim(),
  };
}
