/** The smallest step of μ-law, in decibels below full scale. */
export const QUIETEST_LEVEL = -72;

/** Puts the corner near 80 Hz at the phone's rate. */
const POLE = 0.94;

/** Takes out a microphone's offset and rumble, which would otherwise be counted as sound. */
export class HighPass {
  #input: number | undefined;
  #output = 0;

  push(samples: Float32Array): Float32Array {
    return samples.map((sample) => {
      this.#output = sample - (this.#input ?? sample) + POLE * this.#output;
      this.#input = sample;
      return this.#output;
    });
  }
}

/** Mean power in decibels below full scale, and never under `QUIETEST_LEVEL`. */
export function levelOf(samples: Float32Array): number {
  const power = samples.reduce((sum, sample) => sum + sample * sample, 0) / (samples.length || 1);
  return Math.max(QUIETEST_LEVEL, 10 * Math.log10(power));
}

const SHORTEST_SYLLABLE = 3;
const SWELL_DB = 6;

/**
 * Whether an unbroken run of 20 ms levels rises and falls as speech does. Hiss, hum and tones are flat, and
 * a click is too short. The outer frames are left out, since any sound only partly fills them.
 */
function swells(levels: readonly number[]): boolean {
  const inner = levels.slice(1, -1);
  const raised = Math.min(...inner) + SWELL_DB;
  let run = 0;
  return inner.some((level) => {
    run = level >= raised ? run + 1 : 0;
    return run >= SHORTEST_SYLLABLE;
  });
}

/** The runs of 20 ms levels that stay at or above `gate` and vary as speech does. */
export function findSwells(levels: readonly number[], gate: number): { start: number; end: number }[] {
  const found = [];
  for (let start = 0, end = 0; end <= levels.length; end++) {
    if ((levels[end] ?? -Infinity) >= gate) continue;
    if (end > start && swells(levels.slice(start, end))) found.push({ start, end });
    start = end + 1;
  }
  return found;
}

/** Lifts the high frequencies, where consonants differ. */
export function brighten(samples: Float32Array): Float32Array {
  return samples.map((sample, i) => sample - 0.7 * (samples[i - 1] ?? sample));
}

const PEAK = 0.3;

export function peakOf(samples: Float32Array): number {
  return samples.reduce((most, sample) => Math.max(most, Math.abs(sample)), Number.EPSILON);
}

export function normalise(samples: Float32Array, leastPeak = 0): Float32Array {
  const gain = PEAK / Math.max(leastPeak, peakOf(samples));
  return samples.map((sample) => sample * gain);
}

/** Always the same hiss, so that the same audio always gets the same answer. */
export function addHiss(samples: Float32Array, peak: number): Float32Array {
  let state = 1;
  return samples.map((sample) => {
    state = (Math.imul(state, 1664525) + 1013904223) | 0;
    return sample + (peak * state) / 2 ** 31;
  });
}
