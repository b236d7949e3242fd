import { BYTES_PER_MS, encodeMulaw, PHONE_RATE } from "../../audio/g711.ts";
import { Resampler } from "../../audio/resample.ts";

const FRAME_SAMPLES = 20 * BYTES_PER_MS;
const METER_RANGE_DB = 60;

export interface CapturedFrame {
  mulaw: Uint8Array;
  /** From 0 for silence to 1 for full scale, in even steps of decibels. */
  level: number;
}

/** Cuts sound at a device's rate into the 20 ms μ-law frames of a phone line. */
export class Framer {
  readonly #resampler: Resampler;
  readonly #frame = new Float32Array(FRAME_SAMPLES);
  #filled = 0;

  constructor(rate: number) {
    this.#resampler = new Resampler(rate, PHONE_RATE);
  }

  push(samples: Float32Array): CapturedFrame[] {
    const frames: CapturedFrame[] = [];
    for (const sample of this.#resampler.push(samples)) {
      this.#frame[this.#filled++] = sample;
      if (this.#filled < FRAME_SAMPLES) continue;
      this.#filled = 0;
      frames.push({ mulaw: encodeMulaw(this.#frame), level: levelOf(this.#frame) });
    }
    return frames;
  }
}

function levelOf(samples: Float32Array): number {
  const power = samples.reduce((sum, sample) => sum + sample * sample, 0) / samples.length;
  return Math.min(1, Math.max(0, 1 + (10 * Math.log10(power)) / METER_RANGE_DB));
}
