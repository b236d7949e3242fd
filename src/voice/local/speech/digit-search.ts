import tokenizer from "llama-tokenizer-js";
import { END_TOKEN, type Prefix } from "./moonshine.ts";
import type { WordCount } from "./utterance.ts";

export interface DigitReading {
  digits: string;
  /** At the most doubtful place, the winner's share of the odds among the ten digits and the end. */
  certainty: number;
  /** The mean log-probability of a digit among all words: low when the speech is not digits at all. */
  fit: number;
}

/** The index of "no more digits" among a slot's odds, after the digits 0 to 9. */
const END = 10;

/** One place in a digit string: the probability of each digit and of `END`. The rest went to other words. */
type Slot = number[];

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
const NEGLIGIBLE = 0.01;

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
export async function searchSlot(
  start: Prefix,
  first: boolean,
): Promise<{ slot: Slot; ways: Map<number, Path> }> {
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

export const MOST_DIGITS = 24;
/** Below this, the audio holds something other than a digit, and reading on would waste time. */
const HOPELESS = 1e-4;
/** The network drops or invents a digit more often than the loudness of the audio miscounts the words. */
const EARLY_END_WEIGHT = 0.05;
const DUE_END_WEIGHT = 3;
const OVERDUE_END_WEIGHT = 30;
const EVEN_WEIGHTS: Slot = new Array(END + 1).fill(1);
/** Far more sentences open with "one" or "two" than with other digits, and the network has learnt that. */
const FIRST_DIGIT_WEIGHTS = EVEN_WEIGHTS.with(1, 0.35).with(2, 0.35);

function endWeight(place: number, { likely, most }: WordCount): number {
  if (place < likely) return EARLY_END_WEIGHT;
  return place < most ? DUE_END_WEIGHT : OVERDUE_END_WEIGHT;
}

/**
 * Reads several views of the same audio as digits, in step, pooling their odds at each place. No length is
 * forced: the count of words only weighs on where the string ends.
 */
export async function searchDigits(
  views: readonly Prefix[],
  words: WordCount,
): Promise<DigitReading | undefined> {
  const reading = { digits: "", certainty: 1, fit: 0 };
  for (let prefixes = views; reading.digits.length <= MOST_DIGITS; ) {
    const place = reading.digits.length;
    const searches = [];
    for (const prefix of prefixes) searches.push(await searchSlot(prefix, place === 0));
    const pooled = searches.reduce(
      (product, { slot }) => product.map((odds, i) => odds * (slot[i] ?? 0) ** (1 / views.length)),
      (place === 0 ? FIRST_DIGIT_WEIGHTS : EVEN_WEIGHTS).with(END, endWeight(place, words)),
    );
    const best = Math.max(...pooled);
    if (best < HOPELESS) return undefined;
    const digit = pooled.indexOf(best);
    reading.certainty = Math.min(reading.certainty, best / pooled.reduce((sum, odds) => sum + odds));
    if (digit === END) return { ...reading, fit: reading.fit / place };
    reading.digits += digit;
    reading.fit += Math.log(best);
    const followed: Prefix[] = [];
    for (const { ways } of searches) followed.push(await (ways.get(digit) as Path).follow());
    prefixes = followed;
  }
  return undefined;
}
