import type { Locale } from "../language.ts";
import { KEY_LETTERS } from "./alphabets.ts";
import type { CodePattern, Slot } from "./code-pattern.ts";
import type { Keypad } from "./value.ts";

const HELP: Record<Locale, Record<Slot, string> & { shape(shape: string): string; end: string }> = {
  en: {
    shape: (shape) => `Key in ${shape}.`,
    A: "For a letter, press its key, then its place on that key. For H, press 4, then 2.",
    9: "For a digit, just press its key.",
    "*": "For a digit where a letter could also stand, press its key, then zero.",
    end: "Then press pound.",
  },
  es: {
    shape: (shape) => `Marque ${shape}.`,
    A: "Para una letra, marque su tecla y luego su posición en esa tecla. Para la H, marque 4 y luego 2.",
    9: "Para un dígito, marque solo su tecla.",
    "*": "Para un dígito donde también podría ir una letra, marque su tecla y luego cero.",
    end: "Al final, marque la tecla numeral.",
  },
};

/** The characters that are complete so far, or nothing if no code starts with these keys. */
function charactersOf(slots: readonly Slot[], keys: string): string[] | undefined {
  if (!/^\d+$/.test(keys)) return undefined;
  const characters: string[] = [];
  let at = 0;
  for (const slot of slots) {
    const key = keys[at++];
    if (key === undefined) break;
    const place = slot === "9" ? undefined : keys[at++];
    const letters = KEY_LETTERS[Number(key)] ?? "";
    if (slot === "A" && !letters) return undefined;
    if (slot !== "9" && place === undefined) break;
    const character = slot === "9" || (slot === "*" && place === "0") ? key : letters[Number(place) - 1];
    if (!character) return undefined;
    characters.push(character);
  }
  return at < keys.length ? undefined : characters;
}

/** A place that may hold a letter always takes two keys, so that no entry has two readings. */
export function codeKeypad({ slots, format, describe }: CodePattern): Keypad {
  const explained = (["A", "9", "*"] as const).filter((slot) => slot === "A" || slots.includes(slot));
  const onlyDigits = slots.every((slot) => slot === "9");
  return {
    progress(keys) {
      const characters = charactersOf(slots, keys);
      return !characters ? "foreign" : characters.length === slots.length ? "full" : "more";
    },
    read(keys) {
      const characters = charactersOf(slots, keys);
      // Passed on as they are, the keys of half a code could be taken for the digits of a whole one.
      return characters?.length === slots.length ? format(characters) : "";
    },
    help(language) {
      const words = HELP[language.locale];
      const rules = onlyDigits ? [] : explained.map((slot) => words[slot]);
      return [words.shape(describe(language)), ...rules, words.end].join(" ");
    },
  };
}
