import tokenizer from "llama-tokenizer-js";
import { END_TOKEN, type Prefix } from "./moonshine.ts";

/** The index of "no more digits" among a slot's odds, after the digits 0 to 9. */
export const END = 10;

/** One place in a digit string: the probability of each digit and of `END`. The rest went to other words. */
export type Slot = number[];

const SPELLINGS = [
  ["0", "zero", "oh"],
  ["1", "one", "won"],
  ["2", "two", "to", "too"],
  ["3", "three"],
  ["4", "four", "for"],
  ["5", "five"],
  ["6", "six"],
  ["7", "seven"],
  ["8", "eight", "ate"],
  ["9", "nine"],
];
const DIGIT_OF = new Map(SPELLINGS.flatMap((words, digit) => words.map((word) => [word, digit] as const)));
const WORDS = [...DIGIT_OF.keys()];
/** The network writes these for all sorts of short sounds, so they are weak evidence of a digit. */
const LOOSE_SPELLINGS = new Set(["oh", "to", "too", "for"]);
const LOOSE_WEIGHT = 0.1;
const SEPARATORS = /^[ ,.?!-]+/;

const MOST_STEPS_A_SLOT = 5;
/** A path is not worth a step of the network once it is this much less likely than the leading answer. */
const NEGLIGIBLE = 0.03;

/** Every token that can be part of a digit string, in any spelling, case or split. */
const PIECES = tokenizer.vocabById.flatMap((piece, token) => {
  const text = piece.replaceAll("▁", " ").toLowerCase();
  const letters = text.replace(SEPARATORS, "");
  return WORDS.some((word) => word.includes(letters))
    ? [{ token, letters, separated: letters !== text }]
    : [];
});

interface Path {
  probability: number;
  /** The unfinished word so far. */
  letters: string;
  atWordStart: boolean;
  follow(): Promise<Prefix>;
}

/** Adds up all the ways in which the next digit could be written, and keeps the likeliest way for each. */
async function searchSlot(start: Prefix, first: boolean): Promise<{ slot: Slot; ways: Map<number, Path> }> {
  const slot: Slot = new Array(END + 1).fill(0);
  const ways = new Map<number, Path>();
  const open: Path[] = [{ probability: 1, letters: "", atWordStart: first, follow: async () => start }];
  for (let step = 0; step <= MOST_STEPS_A_SLOT; step++) {
    const path = open.sort((a, b) => a.probability - b.probability).pop();
    if (!path || path.probability < NEGLIGIBLE * Math.max(...slot)) break;
    const prefix = await path.follow();
    const chanceOf = (token: number): number => path.probability * Math.exp(prefix.next[token] ?? -Infinity);
    // The network likes to end at once on short audio, though the turn is known to hold a voice.
    if (!first && path.letters === "") slot[END] = (slot[END] ?? 0) + chanceOf(END_TOKEN);
    for (const { token, letters: added, separated } of PIECES) {
      const atWordStart = path.atWordStart || separated;
      if (path.letters !== "" ? separated : !atWordStart && !/^\d/.test(added)) continue;
      const letters = path.letters + added;
      const probability = chanceOf(token) * (LOOSE_SPELLINGS.has(letters) ? LOOSE_WEIGHT : 1);
      const longer = { probability, letters, atWordStart, follow: () => prefix.extend(token) };
      const digit = DIGIT_OF.get(letters);
      if (digit !== undefined) {
        slot[digit] = (slot[digit] ?? 0) + longer.probability;
        if (longer.probability > (ways.get(digit)?.probability ?? 0)) ways.set(digit, longer);
      } else if (WORDS.some((word) => word.startsWith(letters))) open.push(longer);
    }
  }
  return { slot, ways };
}

export function likeliest(odds: readonly number[]): number {
  return odds.indexOf(Math.max(...odds));
}

/**
 * Reads audio as digits only, until the network would rather end or `most` are read. No count is forced on
 * it. The last slot is the one that ended the string, unless `most` did.
 */
export async function searchDigits(start: Prefix, most: number): Promise<Slot[]> {
  const slots: Slot[] = [];
  for (let prefix = start; ; ) {
    const { slot, ways } = await searchSlot(prefix, slots.length === 0);
    slots.push(slot);
    const way = ways.get(likeliest(slot));
    if (!way || slots.length >= most) return slots;
    prefix = await way.follow();
  }
}
