import type { Locale } from "../language.ts";
import { ALSO_WORDS, EXAMPLES, LETTER_NAMES, LETTERS, NATO, NUMBER_NAMES } from "./alphabets.ts";
import { COMMON, FILLERS } from "./common-words.ts";
import { REPEATS } from "./number-words.ts";
import { endOf, endOfAny, type Token } from "./tokens.ts";

/** One step of spelling: "H as in hotel", "double five", "forty two". */
export interface Spelt {
  /** For each character, all that it may be, in upper case: "B as in David" gives ["BD"]. */
  characters: string[];
  /** `plain` is a letter by itself, `named` is "aitch", and `clear` cannot be taken for anything else. */
  form: "plain" | "named" | "nato" | "number" | "clear";
  /** The index of the token after it. */
  end: number;
}

interface Grammar {
  /** What follows is an example of the letter. */
  asIn: readonly string[];
  /** The same, but these have other uses: "D for tomorrow", "be de ce". */
  maybeAsIn: readonly string[];
  letter: readonly string[];
  /** Stands between the tens and the units. */
  and?: string;
  spell(letter: string, example: string): string;
}

const GRAMMAR: Record<Locale, Grammar> = {
  en: {
    asIn: ["as in", "like in", "as for"],
    maybeAsIn: ["for", "like", "as"],
    letter: ["the letter", "letter", "capital", "uppercase", "lowercase"],
    spell: (letter, example) => `${letter} as in ${example}`,
  },
  es: {
    asIn: ["como en", "como de"],
    maybeAsIn: ["de", "como"],
    letter: ["la letra", "letra"],
    and: "y",
    spell: (letter, example) => `${sayLetter(letter, "es")} de ${example}`,
  },
};

function numberAt(tokens: readonly Token[], at: number, locale: Locale): Spelt | undefined {
  const word = tokens[at]?.word ?? "";
  if (/^\d+$/.test(word)) return { characters: [...word], form: "number", end: at + 1 };
  const first = NUMBER_NAMES[locale].get(word);
  if (first === undefined) return undefined;
  const next = tokens[at + 1]?.word === GRAMMAR[locale].and ? at + 2 : at + 1;
  const units = tokens[next]?.pause ? 0 : (NUMBER_NAMES[locale].get(tokens[next]?.word ?? "") ?? 0);
  const pair = first >= 20 && first % 10 === 0 && units >= 1 && units <= 9;
  return {
    characters: [...String(pair ? first + units : first)],
    form: "number",
    end: pair ? next + 1 : at + 1,
  };
}

function letterAt(tokens: readonly Token[], at: number, locale: Locale): Spelt | undefined {
  const { word = "", raw = "" } = tokens[at] ?? {};
  const next = tokens[at + 1];
  const paired = next && !next.pause ? LETTER_NAMES[locale].get(`${word} ${next.word}`) : undefined;
  if (paired) return { characters: [paired], form: "clear", end: at + 2 };
  const end = at + 1;
  if (/^[\p{Lu}\p{Ll}]$/u.test(raw)) return { characters: [...raw.toUpperCase()], form: "plain", end };
  const named = raw.toLowerCase() === "eñe" ? "Ñ" : LETTER_NAMES[locale].get(word);
  if (named) return { characters: [...named], form: "named", end };
  const nato = NATO.get(word);
  return nato ? { characters: [nato], form: "nato", end } : undefined;
}

function withExample(tokens: readonly Token[], letter: Spelt, locale: Locale): Spelt {
  const sure = endOfAny(tokens, letter.end, GRAMMAR[locale].asIn);
  const at = sure ?? endOfAny(tokens, letter.end, GRAMMAR[locale].maybeAsIn);
  const example = at === undefined ? undefined : tokens[at];
  if (at === undefined || !example || example.pause || !/^[a-z]{2}/.test(example.word)) return letter;
  const [said = ""] = letter.characters;
  const initial = (said === "Ñ" && /ñ/i.test(example.raw) ? said : example.word.charAt(0)).toUpperCase();
  if (sure === undefined) {
    const spelt = LETTER_NAMES[locale].has(example.word) || NUMBER_NAMES[locale].has(example.word);
    const other = spelt || REPEATS.has(example.word);
    if (other || (initial !== said && (COMMON.has(example.word) || tokens[letter.end]?.pause))) return letter;
  }
  // B and V are one sound in Spanish, so there the example decides.
  const agrees = initial === said || (locale === "es" && /^[BV]{2}$/.test(said + initial));
  return {
    characters: agrees ? letter.characters.map(() => initial) : [said + initial],
    form: "clear",
    end: at + 1,
  };
}

function singleAt(tokens: readonly Token[], at: number, locale: Locale): Spelt | undefined {
  const announced = endOfAny(tokens, at, GRAMMAR[locale].letter);
  const letter = letterAt(tokens, announced ?? at, locale);
  if (!letter) return numberAt(tokens, at, locale);
  if (announced !== undefined) return withExample(tokens, { ...letter, form: "clear" }, locale);
  return letter.form === "nato" ? letter : withExample(tokens, letter, locale);
}

/** The letters or digits that are said at token `at`, if any are. */
export function speltAt(tokens: readonly Token[], at: number, locale: Locale): Spelt | undefined {
  const single = singleAt(tokens, at, locale);
  const times = REPEATS.get(tokens[at]?.word ?? "");
  const repeated = single || !times ? undefined : singleAt(tokens, at + 1, locale);
  if (!times || !repeated) return single;
  return { ...repeated, characters: Array.from({ length: times }, () => repeated.characters).flat() };
}

/** Whether the letter at `at` is rather the start of what follows it, as in "H X D, I think". */
export function opensClause(tokens: readonly Token[], at: number, locale: Locale): boolean {
  const [token, next] = [tokens[at], tokens[at + 1]];
  if (!token || !next || next.pause || !ALSO_WORDS[locale].has(token.word)) return false;
  if (/^[AOY]$/.test(token.raw) && /\p{Ll}/u.test(next.raw) && at > 0 && !token.gap.includes("."))
    return false;
  const spelt = speltAt(tokens, at, locale)?.end !== at + 1 || speltAt(tokens, at + 1, locale);
  return !spelt && !FILLERS.has(next.word) && !/\d|^(and|dash|hyphen|guion|space|espacio)$/.test(next.word);
}

/** Where the words that announce a spelling end: "that's", "se escribe". */
export function endOfSpellingCue(tokens: readonly Token[], at: number): number | undefined {
  const cues = ["thats", "that is", "spelled", "spelt", "se escribe", "se deletrea", "o sea"];
  const lead = ["thats", "its", "that is", "it is", "which is", "que"].map((words) =>
    endOf(tokens, at, words),
  );
  const ends = [at, ...lead].flatMap((from) =>
    from === undefined ? [] : (endOfAny(tokens, from, cues) ?? []),
  );
  return ends.length > 0 ? Math.max(...ends) : undefined;
}

/** A letter as a synthesiser should get it. A Spanish one reads a lone Y as the word "y". */
export function sayLetter(letter: string, locale: Locale): string {
  return locale === "es" && letter.toUpperCase() === "Y" ? "i griega" : letter;
}

/** "H as in hotel" or "H de hotel". Anything but A to Z stays as it is. */
export function spellCharacter(character: string, locale: Locale): string {
  const letter = character.toUpperCase();
  const example = letter.length === 1 ? EXAMPLES[locale][LETTERS.indexOf(letter)] : undefined;
  return example ? GRAMMAR[locale].spell(letter, example) : letter;
}
