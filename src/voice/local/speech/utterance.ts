import { PHONE_RATE } from "../../../audio/g711.ts";
import { isPitched } from "./holds-voice.ts";
import { brighten, levelOf } from "./loudness.ts";

/** Levels are taken every 10 ms, and positions below are counted in these hops. */
const HOP = PHONE_RATE / 100;
const KEPT_AROUND_SOUND = 8;
const ABOVE_FLOOR_DB = 5;
const BELOW_PEAK_DB = 45;
const WORD_BELOW_PEAK_DB = 25;
/** The dip between two words is usually deeper than this, and the dip inside "seven" shallower. */
const WORD_DIP_DB = 13;
const SYLLABLE_DIP_DB = 4;
const PAUSE_DIP_DB = 30;
const LONGEST_DIGIT = 60;

function levelsOf(samples: Float32Array): number[] {
  return Array.from({ length: Math.ceil(samples.length / HOP) }, (_, hop) =>
    levelOf(samples.subarray(Math.max(0, hop - 1) * HOP, (hop + 2) * HOP)),
  );
}

export function join(parts: readonly Float32Array[]): Float32Array {
  const whole = new Float32Array(parts.reduce((length, part) => length + part.length, 0));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}

/** A turn with its pauses and margins shortened: long ones cost time, and make the network lose its place. */
export function tighten(samples: Float32Array): Float32Array {
  const levels = levelsOf(samples);
  const gate = Math.max(Math.min(...levels) + ABOVE_FLOOR_DB, Math.max(...levels) - BELOW_PEAK_DB);
  return join(
    levels.flatMap((_, hop) => {
      const around = levels.slice(Math.max(0, hop - KEPT_AROUND_SOUND), hop + KEPT_AROUND_SOUND + 1);
      return Math.max(...around) >= gate ? [samples.subarray(hop * HOP, (hop + 1) * HOP)] : [];
    }),
  );
}

/** How far the level must fall from a peak before it can reach a higher one. */
function prominence(levels: readonly number[], peak: number): number {
  const height = levels[peak] ?? 0;
  const dip = (side: number[], isHigher: (level: number) => boolean): number => {
    const higher = side.findIndex(isHigher);
    return higher < 0 ? Infinity : height - Math.min(height, ...side.slice(0, higher));
  };
  return Math.min(
    dip(levels.slice(0, peak).reverse(), (level) => level >= height),
    dip(levels.slice(peak + 1), (level) => level > height),
  );
}

function findPeaks(levels: readonly number[], leastDip: number): number[] {
  const least = Math.max(...levels) - WORD_BELOW_PEAK_DB;
  return levels.flatMap((level, hop) => (level >= least && prominence(levels, hop) >= leastDip ? [hop] : []));
}

/** Cuts at the quietest point between distinct vowels. Words that run together stay in one piece. */
function splitAtDips(samples: Float32Array, leastDip: number): Float32Array[] {
  const levels = levelsOf(samples);
  const bright = brighten(samples);
  // A peak with no pitch near it is a click, a breath or the end of "six".
  const peaks = findPeaks(levels, leastDip).filter(
    (hop) => [-3, -2, -1, 0, 1, 2, 3].filter((offset) => isPitched(bright, (hop + offset) * HOP)).length >= 2,
  );
  const cuts = peaks.slice(1).map((to, index) => {
    const from = peaks[index] ?? 0;
    const between = levels.slice(from, to);
    const lowest = Math.min(...between);
    return (from + Math.round((between.indexOf(lowest) + between.lastIndexOf(lowest)) / 2)) * HOP;
  });
  return [0, ...cuts].map((start, index) => samples.subarray(start, cuts[index]));
}

export function countSyllables(word: Float32Array): number {
  return splitAtDips(word, SYLLABLE_DIP_DB).length;
}

/** How many words the loudness of the audio suggests. */
export interface WordCount {
  /** Those set apart by real pauses. */
  least: number;
  likely: number;
  most: number;
}

function isOneDigitLong(piece: Float32Array): boolean {
  const levels = levelsOf(piece);
  const least = Math.max(...levels) - WORD_BELOW_PEAK_DB;
  return levels.filter((level) => level >= least).length <= LONGEST_DIGIT;
}

export function splitWords(samples: Float32Array): { words: Float32Array[]; count: WordCount } {
  const paused = splitAtDips(samples, PAUSE_DIP_DB);
  const least = paused.length;
  // A caller who pauses after every digit has done the counting.
  if (least >= 3 && paused.every(isOneDigitLong))
    return { words: paused, count: { least, likely: least, most: least } };
  const words = splitAtDips(samples, WORD_DIP_DB);
  return {
    words,
    count: { least, likely: words.length, most: findPeaks(levelsOf(samples), SYLLABLE_DIP_DB).length },
  };
}
