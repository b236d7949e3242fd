import { distance } from "fastest-levenshtein";
import type { Locale } from "../language.ts";
import { ALSO_PEOPLE, ALSO_WORDS } from "./alphabets.ts";
import { opensClause, type Spelt, speltAt } from "./spelling.ts";
import { fold, type Token } from "./tokens.ts";

export interface Spelling {
  words: string[];
  /** A letter contradicts its example. */
  unclear: boolean;
  /** The index of the token after it. */
  end: number;
}

const MARKS = new Map(
  Object.entries({
    space: " ",
    espacio: " ",
    hyphen: "-",
    dash: "-",
    guion: "-",
    apostrophe: "'",
    apostrofo: "'",
  }),
);

/** "ana o'neil-ruiz" gives "Ana O'Neil-Ruiz". */
export function capitalised(word: string): string {
  return word
    .toLowerCase()
    .replace(/(?<![\p{L}\p{M}])\p{L}/gu, (letter) => {
      // The capital of a ligature, as in "ﬁona", is two letters.
      const [first, ...rest] = letter.toUpperCase();
      return first + rest.join("").toLowerCase();
    })
    .normalize();
}

interface Step extends Spelt {
  token: Token;
}

function stepsFrom(tokens: readonly Token[], from: number, locale: Locale): Step[] {
  const steps: Step[] = [];
  for (let at = from, token = tokens[at]; token; token = tokens[at]) {
    const mark = steps.length > 0 ? MARKS.get(token.word) : undefined;
    const spelt: Spelt | undefined = mark
      ? { characters: [mark], form: "clear", end: at + 1 }
      : speltAt(tokens, at, locale);
    if (!spelt || spelt.form === "number" || (token.gap !== "-" && opensClause(tokens, at, locale))) break;
    steps.push({ ...spelt, token });
    at = spelt.end;
  }
  return steps;
}

/** "A-N-A R-U-I-Z" and "A N A, R U I Z" are two words: the widest gaps part them. */
function wordsIn(steps: readonly Step[]): string[] {
  const width = ({ token }: Step): number => (token.gap === "-" ? 0 : token.pause ? 2 : 1);
  const narrowest = Math.min(...steps.slice(1).map(width));
  const letters = (step: Step): string => step.characters.map((options) => options.charAt(0)).join("");
  const parted = steps
    .map((step) => (width(step) > narrowest ? " " : "") + letters(step))
    .join("")
    .trim()
    .split(/ +/);
  const plausible = parted.every((word) => word.length >= (narrowest === 0 ? 2 : 3));
  return (plausible ? parted : steps.map(letters).join("").split(" ")).filter(Boolean).map(capitalised);
}

/** The words that are spelt from token `at`, if any are. */
export function spellingAt(tokens: readonly Token[], at: number, locale: Locale): Spelling | undefined {
  const steps = stepsFrom(tokens, at, locale);
  const [first, last] = [steps[0], steps.at(-1)];
  if (!first || !last || steps.length < 2) return undefined;
  // "Oh, I see" spells nothing.
  const wordy = steps.every(({ form, token }) => form !== "clear" && ALSO_WORDS[locale].has(token.word));
  if (wordy && steps.some(({ form }) => form === "named")) return undefined;
  const isPerson = ({ form, token }: Step): boolean =>
    form === "nato" || (form === "named" && ALSO_PEOPLE.has(token.word));
  // "Mike, M I K E" starts with a name, and so does "Victor Oscar".
  const people = steps.filter(isPerson).length;
  if (isPerson(first) && (people < steps.length / 2 || steps.length < 3)) return undefined;
  if (steps.length === 3 && steps.every((step) => isPerson(step) && /^\p{Lu}\p{Ll}/u.test(step.token.raw)))
    return undefined;
  const unclear = steps.some(({ characters }) => characters.some((options) => options.length > 1));
  return { words: wordsIn(steps), unclear, end: last.end };
}

/** How unlike two words are, from 0 to 1. */
function unlikeness(one: string, other: string): number {
  const [a = "", b = ""] = [one, other].map((word) => fold(word).replace(/[- ]/g, ""));
  return distance(a, b) / Math.max(a.length, b.length, 1);
}

/** Parts letters that were spelt without a break where they best match two words. */
function parted(spelt: string, [first = "", second = ""]: readonly string[]): string[] {
  const cuts = [...spelt].slice(1).map((_, n) => [spelt.slice(0, n + 1), capitalised(spelt.slice(n + 1))]);
  const cost = ([a = "", b = ""]: string[]): number => unlikeness(a, first) + unlikeness(b, second);
  return cuts.sort((a, b) => cost(a) - cost(b))[0] ?? [spelt];
}

/**
 * Puts a spelt word in place of the words that it is most like. One that is like none is a further
 * word of the name, unless the caller said that it `corrects` one.
 */
export function respelt(words: readonly string[], spelt: string, corrects: boolean): string[] {
  const spans = words.flatMap((_, from) =>
    words.slice(from).map((_, extra) => {
      const span = words.slice(from, from + extra + 1);
      return { from, span, cost: unlikeness(span.join(""), spelt) };
    }),
  );
  const [best] = spans.sort((a, b) => a.cost - b.cost || a.span.length - b.span.length || b.from - a.from);
  if (!best || (!corrects && best.cost > 0.5)) return [...words, spelt];
  // The word as it was heard has its accents.
  if (best.cost === 0) return [...words];
  const replacement = best.span.length === 2 ? parted(spelt, best.span) : [spelt];
  return words.toSpliced(best.from, best.span.length, ...replacement);
}
