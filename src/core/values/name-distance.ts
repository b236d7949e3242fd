import { doubleMetaphone } from "double-metaphone";
import { distance } from "fastest-levenshtein";
import { KEY_LETTERS } from "./alphabets.ts";
import { PARTICLES } from "./common-words.ts";
import { fold, setOf } from "./tokens.ts";

const SAME_SOUND = 0.2;
const NEAR_SOUND = 0.6;
const WORD_MISSING = 0.2;
/** Less than two words that only sound near. */
const LIMIT = 1.1;
const FAR = Number.POSITIVE_INFINITY;

/** "Ana María" is a first name alone, though it has the form of "Ana Ruiz". */
const SECOND_GIVEN_NAMES =
  setOf(`maria jose luis carlos antonio manuel miguel angel pablo jesus francisco javier
  alberto fernando isabel elena carmen teresa luisa sofia guadalupe ana ann anne marie mary jane jo beth lynn
  louise elizabeth grace mae john michael`);
const SUFFIXES = setOf("jr sr ii iii iv");

/** Spellings of one sound. Vowels stay: Metaphone drops them, and so takes Juan, Joan and Jane for one name. */
const SOUNDS: readonly [RegExp, string][] = [
  [/ph/g, "f"],
  [/^kn/, "n"],
  [/^mac(?=[^aeiouhky])/, "mc"],
  [/ch(?=[rl])|(?<=ni|za)ch|ck|qu(?=[ei])|q|c(?![eiyh])/g, "k"],
  [/c(?=[eiy])|z/g, "s"],
  [/^geo(?=f)/, "je"],
  [/g(?=[ei])/g, "j"],
  [/^x(?=[aeiou])/, "j"],
  [/(?<![cs])h/g, ""],
  [/v/g, "b"],
  [/(?<=..[^aeiou])(ey|ie|ee)$|y/g, "i"],
  [/(?<=nn|rin)e$/, ""],
  [/(.)\1+/g, "$1"],
];

const soundOf = (word: string): string => SOUNDS.reduce((sound, [from, to]) => sound.replace(from, to), word);

function wordDistance(a: string, b: string, given: boolean): number {
  if (a === b) return 0;
  if (!/^[a-z]{2,}$/.test(a) || !/^[a-z]{2,}$/.test(b)) return FAR;
  // Clarke is Clark, but Danielle is not Daniel.
  const [x = "", y = ""] = [a, b].map((word) =>
    soundOf(given ? word : word.replace(/(?<=...[^aeiou])e$/, "")),
  );
  if (x === y) return SAME_SOUND;
  // Twins share a date of birth and a surname, and often all but the end of a name: Mario, María.
  const sameEnds = x.at(0) === y.at(0) && x.at(-1) === y.at(-1);
  if (!sameEnds || distance(x, y) > 1) return FAR;
  const codes = doubleMetaphone(b);
  const alike = doubleMetaphone(a).some((code) => codes.includes(code));
  return Math.min(x.length, y.length) >= (alike ? 5 : 7) ? NEAR_SOUND : FAR;
}

const wordsIn = (name: string): string[] => fold(name).match(/[\p{L}\p{M}]+/gu) ?? [];

/** Each way to take a name's words: without its particles, and with two joined, as "Mary Ann" is "Maryann". */
function readingsOf(all: readonly string[]): string[][] {
  const isParticle = (word: string, at: number): boolean =>
    (PARTICLES.has(word) || word === "y") && at > 0 && at < all.length - 1;
  const words = all.filter((word, at) => !isParticle(word, at));
  const attached = all
    .map((word, at) => (isParticle(word, at) ? word : `${word} `))
    .join("")
    .trim()
    .split(" ");
  const joined =
    words.length < 3 ? [] : words.slice(1).map((word, at) => words.toSpliced(at, 2, words[at] + word));
  return [words, attached, ...joined];
}

const isGiven = (word: string): boolean => word.length === 1 || SECOND_GIVEN_NAMES.has(word);

/** The cost of finding each of the `few` among the `many`, in order. */
function alignment(few: readonly string[], many: readonly string[], surnamed: boolean): number {
  const [word, ...rest] = few;
  const [other, ...others] = many;
  if (word === undefined) return surnamed ? many.length * WORD_MISSING : FAR;
  if (other === undefined) return FAR;
  const initial =
    rest.length > 0 && others.length > 0 && (word === other.charAt(0) || other === word.charAt(0));
  const cost = Math.min(wordDistance(word, other, false), initial ? SAME_SOUND : FAR);
  const isSurname = surnamed || !isGiven(other) || (others.length === 0 && other.length > 1);
  const matched = cost === FAR ? FAR : cost + alignment(rest, others, isSurname);
  return Math.min(matched, WORD_MISSING + alignment(few, others, surnamed));
}

function readingDistance(
  [first = "", ...rest]: readonly string[],
  [other = "", ...others]: readonly string[],
): number {
  const given = wordDistance(first, other, true);
  if (given === FAR || rest.length === 0 || others.length === 0)
    return rest.length === others.length ? given : FAR;
  // One side may lack a middle name while the other lacks a second surname.
  const oneWay = (few: string[], many: string[]): number =>
    Math.min(
      alignment(few, many, false),
      few.length > 1 && isGiven(few[0] ?? "") && !isGiven(many[0] ?? "")
        ? WORD_MISSING + alignment(few.slice(1), many, false)
        : FAR,
    );
  return given + Math.min(oneWay(rest, others), oneWay(others, rest));
}

/** How far apart two names are, word by word. Nothing if they may well be two people's. */
export function nameDistance(heard: string, known: string): number | undefined {
  const names = [wordsIn(heard), wordsIn(known)];
  const [one, other] = names.map((words) => words.find((word, at) => at > 1 && SUFFIXES.has(word)));
  if ((one && other && one !== other) || names.some((words) => words.length > 8)) return undefined;
  const [a = [], b = []] = names.map((words) =>
    readingsOf(words.filter((word, at) => at < 2 || !SUFFIXES.has(word))),
  );
  const cost = Math.min(...a.flatMap((words) => b.map((others) => readingDistance(words, others))));
  return cost <= LIMIT ? cost : undefined;
}

/** Whether the keys spell a word of the name after its first, or several in a row, as in "de la Cruz". */
export function isKeyedFrom(keys: string, name: string): boolean {
  const words = wordsIn(name.trim().replace(/^\S+/, ""));
  const keyOf = (letter: string): number => KEY_LETTERS.findIndex((letters) => letters.includes(letter));
  return words.some((last, end) => {
    if (SUFFIXES.has(last) || (PARTICLES.has(last) && end < words.length - 1)) return false;
    const spans = words.slice(0, end + 1).map((_, from) => words.slice(from, end + 1).join(""));
    return spans.some((span) => [...span.toUpperCase()].map(keyOf).join("") === keys);
  });
}
