import createModule, { type Decoder } from "soundswallower";
import { PHONE_RATE } from "../../../audio/g711.ts";
import { CEPSTRA, STREAMS } from "./sphinx-model.ts";

export const SAMPLES_A_FRAME = PHONE_RATE / 100;
/** The model was trained with this, and is meaningless with any other. */
const LIFTER = 22;

function cepstrumOf(bands: Float32Array): Float32Array {
  return Float32Array.from({ length: CEPSTRA }, (_, i) => {
    const sum = bands.reduce(
      (all, band, j) => all + band * Math.cos((Math.PI * i * (j + 0.5)) / bands.length),
      0,
    );
    const lift = 1 + (LIFTER / 2) * Math.sin((Math.PI * i) / LIFTER);
    return sum * Math.sqrt((i === 0 ? 1 : 2) / bands.length) * lift;
  });
}

/** Turns audio into the frames that the Sphinx model scores. */
export class SphinxFeatures {
  readonly #decoder: Decoder;

  static async load(modelBase: string): Promise<SphinxFeatures> {
    const settings = { modelBase } as Parameters<typeof createModule>[0];
    const decoder = new (await createModule(settings)).Decoder({ samprate: PHONE_RATE, loglevel: "FATAL" });
    await decoder.initialize();
    // Its estimate of the noise would take a turn's first word for noise, as the margins have been cut off.
    decoder.set_config("remove_noise", 0);
    await decoder.reinitialize_audio();
    return new SphinxFeatures(decoder);
  }

  private constructor(decoder: Decoder) {
    this.#decoder = decoder;
  }

  /** Give it a whole turn: the mean is taken for the colour of the voice and the line, and one word skews it. */
  framesOf(samples: Float32Array): Float32Array[] {
    const { data, nfr, nfeat } = this.#decoder.spectrogram(samples);
    const cepstra = Array.from({ length: nfr }, (_, t) =>
      cepstrumOf(data.subarray(t * nfeat, (t + 1) * nfeat)),
    );
    const means = Array.from(
      { length: CEPSTRA },
      (_, i) => cepstra.reduce((sum, it) => sum + (it[i] ?? 0), 0) / nfr,
    );
    return cepstra.map((_, t) => {
      const frame = new Float32Array(STREAMS * CEPSTRA);
      for (const [i, mean] of means.entries()) {
        const at = (offset: number): number => cepstra[Math.max(0, Math.min(nfr - 1, t + offset))]?.[i] ?? 0;
        frame[i] = at(0) - mean;
        frame[CEPSTRA + i] = at(2) - at(-2);
        frame[2 * CEPSTRA + i] = at(3) - at(-1) - (at(1) - at(-3));
      }
      return frame;
    });
  }
}
