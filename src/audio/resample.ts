/** Half the filter's length, in periods of the lower rate. */
const HALF_WIDTH = 24;
/** As a share of the lower Nyquist frequency: low enough that the filter has closed by Nyquist itself. */
const CUTOFF = 0.9;
/** Awkward ratios share this many filters, so that the table stays small. */
const MOST_PHASES = 512;

function greatestDivisor(a: number, b: number): number {
  return b === 0 ? a : greatestDivisor(b, a % b);
}

/** Blackman-windowed sinc filters, one for each fractional position between two input samples. */
function designFilters(phases: number, reach: number, band: number): Float32Array[] {
  return Array.from({ length: phases }, (_, phase) => {
    const taps = Float32Array.from({ length: 2 * reach }, (_, tap) => {
      const distance = tap - (reach - 1) - phase / phases;
      const angle = Math.PI * distance * band;
      const edge = (Math.PI * distance) / reach;
      const window = 0.42 + 0.5 * Math.cos(edge) + 0.08 * Math.cos(2 * edge);
      return angle === 0 ? window : (window * Math.sin(angle)) / angle;
    });
    const gain = taps.reduce((sum, tap) => sum + tap, 0);
    return taps.map((tap) => tap / gain);
  });
}

/**
 * Changes the rate of a stream. The output does not depend on how the input is cut into chunks.
 *
 * @example const down = new Resampler(48000, 8000); send(down.push(chunk)); send(down.flush());
 */
export class Resampler {
  readonly #step: number;
  readonly #denominator: number;
  readonly #reach: number;
  readonly #filters: Float32Array[];
  #held = new Float32Array(0);
  #heldLength = 0;
  /** Where the next output's filter starts in `#held`, in 1/denominator samples: whole, so it cannot drift. */
  #position = 0;

  constructor(fromRate: number, toRate: number) {
    for (const rate of [fromRate, toRate]) {
      if (!Number.isFinite(rate) || rate < 1) {
        throw new RangeError(`A sample rate must be a positive number of hertz, not ${rate}.`);
      }
    }
    const [from, to] = [Math.round(fromRate), Math.round(toRate)];
    const divisor = greatestDivisor(from, to);
    const shrink = Math.min(1, to / from);
    this.#step = from / divisor;
    this.#denominator = to / divisor;
    this.#reach = Math.ceil(HALF_WIDTH / shrink);
    this.#filters =
      from === to
        ? []
        : designFilters(Math.min(this.#denominator, MOST_PHASES), this.#reach, CUTOFF * shrink);
    this.#restart();
  }

  push(samples: Float32Array): Float32Array {
    if (this.#filters.length === 0) return samples.slice();
    this.#hold(samples);
    const held = this.#held;
    const width = 2 * this.#reach;
    const end = (this.#heldLength - width + 1) * this.#denominator;
    const output = new Float32Array(Math.max(0, Math.ceil((end - this.#position) / this.#step)));
    for (let i = 0; i < output.length; i++) {
      const start = Math.floor(this.#position / this.#denominator);
      const phase = ((this.#position % this.#denominator) * this.#filters.length) / this.#denominator;
      const taps = this.#filters[Math.floor(phase)] as Float32Array;
      let sum = 0;
      for (let tap = 0; tap < width; tap++) sum += (taps[tap] as number) * (held[start + tap] as number);
      output[i] = sum;
      this.#position += this.#step;
    }
    const spent = Math.floor(this.#position / this.#denominator);
    held.copyWithin(0, spent, this.#heldLength);
    this.#heldLength -= spent;
    this.#position -= spent * this.#denominator;
    return output;
  }

  /** Gives the last few milliseconds, and readies the resampler for a new stream. */
  flush(): Float32Array {
    if (this.#filters.length === 0) return new Float32Array(0);
    const output = this.push(new Float32Array(this.#reach));
    this.#restart();
    return output;
  }

  #hold(samples: Float32Array): void {
    const needed = this.#heldLength + samples.length;
    if (needed > this.#held.length) {
      const larger = new Float32Array(needed + 2 * this.#reach);
      larger.set(this.#held.subarray(0, this.#heldLength));
      this.#held = larger;
    }
    this.#held.set(samples, this.#heldLength);
    this.#heldLength = needed;
  }

  #restart(): void {
    // Leading zeros centre the first filter on the first sample, so the output is not shifted.
    this.#held = new Float32Array(this.#reach - 1);
    this.#heldLength = this.#held.length;
    this.#position = 0;
  }
}

export function resample(samples: Float32Array, fromRate: number, toRate: number): Float32Array {
  const resampler = new Resampler(fromRate, toRate);
  const body = resampler.push(samples);
  const tail = resampler.flush();
  const whole = new Float32Array(body.length + tail.length);
  whole.set(body);
  whole.set(tail, body.length);
  return whole;
}
