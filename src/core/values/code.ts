import { type Language, type Locale, PLAIN_ENGLISH } from "../language.ts";
import { codeKeypad } from "./code-keypad.ts";
import { type CodePattern, codePattern } from "./code-pattern.ts";
import { findCode } from "./code-words.ts";
import { COMMON } from "./common-words.ts";
import { sayLetter, spellCharacter, speltAt } from "./spelling.ts";
import { fold, searchableText, tokensOf } from "./tokens.ts";
import { DICTATION_PAUSE_MS, NO_SETTING, type Parsed, type Value, type ValueOptions } from "./value.ts";
import { checkOptions } from "./value-checks.ts";

interface Words {
  hint(shape: string): string;
  which(place: number, one: string, other: string): string;
  letterO: string;
  zero: string;
}

const WORDS: Record<Locale, Words> = {
  en: {
    hint: (shape) => `must be ${shape}.`,
    which: (place, one, other) => `Is character number ${place} ${one}, or ${other}?`,
    letterO: "the letter O",
    zero: "the digit zero",
  },
  es: {
    hint: (shape) => `debe tener ${shape}.`,
    which: (place, one, other) => `¿El carácter número ${place} es ${one}, o ${other}?`,
    letterO: "la letra O",
    zero: "el número cero",
  },
};

/** The short answers to "the letter O, or the digit zero?" */
function letterOrDigit(text: string): "O" | "0" | undefined {
  const match =
    /^(?:(?:its|it is|es) )?(?:(?:the|an?|la|el|una?) )?(?:(letter|letra)|number|digit|numero|digito)\W*$/.exec(
      fold(text),
    );
  return match ? (match[1] ? "O" : "0") : undefined;
}

/** A code as it is written. In lower case, "bee" is one letter and not three. */
function writtenIn(text: string, { written }: CodePattern, locale: Locale): string[] | undefined {
  if (!written.test(text)) return undefined;
  const tokens = tokensOf(text);
  const spoken = tokens.some(
    ({ raw }, at) => /\p{Ll}/u.test(raw) && raw.length > 1 && speltAt(tokens, at, locale),
  );
  return spoken ? undefined : [...text.toUpperCase().replace(/[- ]/g, "")];
}

/** Adds an answer to the characters that are kept: in place of the one that was asked about, or after them. */
function joined(kept: readonly string[], heard: readonly string[]): string[] {
  const asked = kept.findIndex((options) => options.length > 1);
  if (asked < 0) return [...kept, ...heard];
  return heard.length === 1 ? kept.toSpliced(asked, 1, ...heard) : [...heard];
}

function settle(characters: string[] | undefined, pattern: CodePattern, language: Language): Parsed<string> {
  const words = WORDS[language.locale];
  const hint = words.hint(pattern.describe(language));
  if (!characters?.length) return { ok: false, hint };
  const at = characters.findIndex((options) => options.length > 1);
  if (at >= 0) {
    const options = characters[at] ?? "";
    const spelt = [...options].map((letter) => spellCharacter(letter, language.locale));
    const [one = "", other = ""] = options === "O0" ? [words.letterO, words.zero] : spelt;
    return { ok: false, hint, question: words.which(at + 1, one, other), keep: characters };
  }
  if (characters.length < pattern.slots.length) return { ok: false, hint, keep: characters };
  return { ok: true, value: pattern.format(characters) };
}

/**
 * Letters and digits in a fixed pattern, in upper case. In the pattern, `A` is a letter, `9` a digit and
 * `*` either. A dash or a space need not be said, and is put back.
 *
 * @example params: { booking: code("AAA-99") } // "H as in hotel, X, D, four oh" arrives as "HXD-40"
 */
export function code(pattern: string, options: ValueOptions = {}): Value<string> {
  const shape = codePattern(pattern);
  checkOptions("code", options);
  const { slots, narrow } = shape;
  return {
    ...options,
    kind: "code",
    examples: [...(options.examples ?? []), shape.format(slots.map((slot) => (slot === "9" ? "7" : "H")))],
    pauseMs: DICTATION_PAUSE_MS,
    schema: {
      type: "string",
      description: `It has ${shape.describe(PLAIN_ENGLISH)}. If it is unfinished or unclear, pass the caller's own words.`,
    },
    parse(raw, { language, kept } = NO_SETTING) {
      const text = searchableText(raw);
      const before = Array.isArray(kept) ? kept.filter((options) => typeof options === "string") : [];
      const answer = before.find((it) => it.length > 1) === "O0" ? letterOrDigit(text) : undefined;
      const heard = answer
        ? [answer]
        : (writtenIn(text, shape, language.locale) ?? findCode(text, shape, language)?.characters);
      if (!heard) return settle(undefined, shape, language);
      if (heard.length === slots.length) return settle(narrow(heard), shape, language);
      // What cannot go on from the kept characters may be a fresh start.
      return settle(narrow(joined(before, heard)) ?? narrow(heard), shape, language);
    },
    fromWords(words, language = PLAIN_ENGLISH) {
      const text = searchableText(words);
      if (slots.includes("*") && letterOrDigit(text)) return text;
      const everyday = tokensOf(text).some(({ word }) => word.length > 1 && COMMON.has(word));
      const written =
        !everyday && /\d|^[^a-z]+$/.test(text) ? writtenIn(text, shape, language.locale) : undefined;
      const heard = written ? { characters: written, text } : findCode(text, shape, language);
      const parsed = settle(heard && narrow(heard.characters), shape, language);
      return parsed.ok ? parsed.value : heard?.text;
    },
    readBack(value, { locale }) {
      let at = 0;
      const say = (character: string): string =>
        slots[at++] === "*" && character === "O" ? WORDS[locale].letterO : sayLetter(character, locale);
      return value
        .split(/[- ]/)
        .map((group) => [...group].map(say).join(" "))
        .join(", ");
    },
    spell: (value, { locale }) =>
      [...value.replace(/[- ]/g, "")].map((it) => spellCharacter(it, locale)).join(", "),
    keypad: codeKeypad(shape),
  };
}
