import { FlowError } from "../errors.ts";
import { type Locale, PLAIN_ENGLISH } from "../language.ts";
import { COMMON, PARTICLES } from "./common-words.ts";
import { MAX_WORDS } from "./name-run.ts";
import { capitalised, respelt, spellingAt } from "./name-spelling.ts";
import { findName, type Named } from "./name-words.ts";
import { spellCharacter } from "./spelling.ts";
import { fold, searchableText, tokensOf } from "./tokens.ts";
import { DICTATION_PAUSE_MS, type Keypad, NO_SETTING, type Value, type ValueOptions } from "./value.ts";
import { checkOptions } from "./value-checks.ts";

export interface NameOptions extends ValueOptions {
  /** Lets the caller key in the letters of their last name. The machine then gets those digits, for `closest`. */
  keypad?: boolean;
}

const MAX_LENGTH = 100;
const MAX_KEYS = 20;
export const KEYED_NAME = /^[2-9]{2,20}$/;
const WRITTEN_WORD = /^['’]?\p{L}[\p{L}\p{M}\u200c\u200d]*(?:[-'’.·・]\p{L}[\p{L}\p{M}]*)*[.'’]?$/u;

const WORDS: Record<Locale, { hint: string; spell: string; help: string; marks: Record<string, string> }> = {
  en: {
    hint: "must be a person's name.",
    spell: "Could you spell that name for me, letter by letter?",
    help: "Key in the letters of your last name, one press for each letter, then pound.",
    marks: { " ": "space", "-": "hyphen", "'": "apostrophe", "’": "apostrophe" },
  },
  es: {
    hint: "debe ser el nombre de una persona.",
    spell: "¿Podría deletrearme ese nombre, letra por letra?",
    help: "Marque las letras de su apellido, una tecla por cada letra, y luego la tecla numeral.",
    marks: { " ": "espacio", "-": "guion", "'": "apóstrofo", "’": "apóstrofo", ñ: "eñe" },
  },
};

const KEYPAD: Keypad = {
  progress: (keys) => (!/^[2-9]+$/.test(keys) ? "foreign" : keys.length >= MAX_KEYS ? "full" : "more"),
  read: (keys) => keys,
  help: ({ locale }) => WORDS[locale].help,
};

/** A name that a model has written out is taken as it is, with fewer doubts than one in a transcript. */
function writtenName(text: string, locale: Locale): Named | undefined {
  const words = text
    .replace(/,(?= [JS]r\.?$)/, "")
    .replace(/(?<=\p{L}{3})\.$/u, "")
    .split(/\s+/);
  if (words.length > MAX_WORDS || !words.every((word) => WRITTEN_WORD.test(word))) return undefined;
  const tokens = tokensOf(text);
  const cased = /\p{Lu}/u.test(text) && /\p{Ll}/u.test(text);
  const initials = /^(\p{Lu}\. ?)+\p{Lu}\p{Ll}/u.test(text);
  if (!initials && tokens.some((_, at) => spellingAt(tokens, at, locale))) return undefined;
  // "Ortega y Gasset" is part of one name, and "Ana y Luis" is two.
  const joins = (word: string, at: number): boolean =>
    PARTICLES.has(word) || (word === "y" && at > 1 && at === words.length - 2);
  const common = words.filter((word, at) => COMMON.has(fold(word)) && !joins(cased ? word : fold(word), at));
  const isSentence = common.some(
    (word) => !cased || /^\p{Ll}|['’]|^(Is|Soy|Habla|Es|Hi|Hello|Hola|Yes|Sí)$/u.test(word),
  );
  if (isSentence || words.every((word) => COMMON.has(fold(word)))) return undefined;
  const recased = words.map((word, at) =>
    at > 0 && at < words.length - 1 && joins(fold(word), at) ? word.toLowerCase() : capitalised(word),
  );
  return { words: cased ? words : recased, unclear: false };
}

function spellName(name: string, locale: Locale): string {
  // A script without capitals has no letter names here, and its words stay whole.
  const parts =
    name
      .toLowerCase()
      .replaceAll(".", "")
      .match(/[\p{Lo}\p{M}]+|./gu) ?? [];
  const spell = (part: string): string[] =>
    (/^[a-z]+$/.test(fold(part)) ? [...fold(part)] : [part]).map((it) => spellCharacter(it, locale));
  return parts.flatMap((part) => WORDS[locale].marks[part] ?? spell(part)).join(", ");
}

/**
 * A person's name, in any script. Where the caller also spells it, the spelling wins.
 *
 * @example params: { name: personName() } // "this is Ana Ruis, that's R-U-I-Z" arrives as "Ana Ruiz"
 */
export function personName(options: NameOptions = {}): Value<string> {
  checkOptions("personName", options, ["keypad"]);
  const { keypad = false, ...rest } = options;
  if (typeof keypad !== "boolean") throw new FlowError("personName(): keypad must be true or false.");
  return {
    ...rest,
    kind: "name",
    pauseMs: DICTATION_PAUSE_MS,
    schema: {
      type: "string",
      description: "A person's name. If the caller spelt it, keep to their spelling.",
    },
    parse(raw, { language: { locale }, kept } = NO_SETTING) {
      const text = searchableText(raw);
      const { hint, spell } = WORDS[locale];
      const keys = text.replaceAll(" ", "");
      if (keypad && KEYED_NAME.test(keys)) return { ok: true, value: keys };
      const found = writtenName(text, locale) ?? findName(text, locale);
      if (!found) return { ok: false, hint };
      // Asked to spell a name, people spell only the word that was in doubt.
      const [only, ...others] = found.words;
      const amends = typeof kept === "string" && only !== undefined && others.length === 0;
      const value = (amends ? respelt(kept.split(" "), only, true) : found.words).join(" ");
      if (value.length > MAX_LENGTH || !/\p{L}/u.test(value)) return { ok: false, hint };
      return found.unclear ? { ok: false, hint, question: spell, keep: value } : { ok: true, value };
    },
    fromWords(words, { locale } = PLAIN_ENGLISH) {
      const text = searchableText(words);
      const found = findName(text, locale);
      return found?.unclear ? text : found?.words.join(" ");
    },
    readBack: (name) => (KEYED_NAME.test(name) ? [...name].join(" ") : name),
    spell: (name, { locale }) => (KEYED_NAME.test(name) ? [...name].join(" ") : spellName(name, locale)),
    ...(keypad && { keypad: KEYPAD }),
  };
}
