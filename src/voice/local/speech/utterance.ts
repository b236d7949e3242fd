import { decodeMulaw, PHONE_RATE } from "../../../audio/g711.ts";
import { resample } from "../../../audio/resample.ts";
import { HighPass, levelOf } from "./loudness.ts";
import { MODEL_RATE } from "./moonshine.ts";

/** Levels are taken every 10 ms, and positions below are counted in these hops. */
const HOP = PHONE_RATE / 100;
const KEPT_AROUND_SOUND = 8;
const ABOVE_FLOOR_DB = 5;
const BELOW_PEAK_DB = 45;
const WORD_BELOW_PEAK_DB = 25;
const PEAK = 0.5;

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

export function silence(ms: number): Float32Array {
  return new Float32Array((ms * PHONE_RATE) / 1000);
}

/** A turn with its pauses and margins shortened: long ones cost time, and make the network lose its place. */
export function tighten(mulaw: Uint8Array): Float32Array {
  const samples = new HighPass().push(decodeMulaw(mulaw));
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

/** The peaks of loudness, the most distinct first. A word has at least one. */
export function findPeaks(samples: Float32Array): { hop: number; prominence: number }[] {
  const levels = levelsOf(samples);
  const least = Math.max(...levels) - WORD_BELOW_PEAK_DB;
  return levels
    .flatMap((level, hop) => (level >= least ? [{ hop, prominence: prominence(levels, hop) }] : []))
    .filter((peak) => peak.prominence > 0)
    .sort((a, b) => b.prominence - a.prominence);
}

/** Cuts at the quietest point between each two of these peaks. */
export function cutBetween(samples: Float32Array, peaks: readonly { hop: number }[]): Float32Array[] {
  const levels = levelsOf(samples);
  const hops = peaks.map(({ hop }) => hop).sort((a, b) => a - b);
  const cuts = hops.slice(1).map((to, index) => {
    const from = hops[index] ?? 0;
    const between = levels.slice(from, to);
    const lowest = Math.min(...between);
    return (from + Math.round((between.indexOf(lowest) + between.lastIndexOf(lowest)) / 2)) * HOP;
  });
  return [0, ...cuts].map((start, index) => samples.subarray(start, cuts[index]));
}

export function normalise(samples: Float32Array): Float32Array {
  const peak = samples.reduce((most, sample) => Math.max(most, Math.abs(sample)), 1e-4);
  return samples.map((sample) => (sample * PEAK) / peak);
}

/** Lifts the high frequencies, where consonants differ. */
export function brighten(samples: Float32Array): Float32Array {
  return samples.map((sample, i) => sample - 0.7 * (samples[i - 1] ?? sample));
}

/** Levels, pads and resamples audio for the network. */
export function forModel(samples: Float32Array): Float32Array {
  return resample(join([silence(50), normalise(samples), silence(100)]), PHONE_RATE, MODEL_RATE);
}
