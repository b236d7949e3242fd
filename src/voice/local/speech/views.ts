import tokenizer from "llama-tokenizer-js";
import { BYTES_PER_MS, PHONE_RATE } from "../../../audio/g711.ts";
import { resample } from "../../../audio/resample.ts";
import { brighten } from "./loudness.ts";
import { MODEL_RATE, type Moonshine, type Prefix } from "./moonshine.ts";
import { join, splitWords, type WordCount } from "./utterance.ts";

interface Treatment {
  bright?: boolean;
  /** Words are set apart and brought to one level. */
  spaced?: boolean;
  slow?: boolean;
  /** A faint hiss covers the edges of digital silence. */
  hiss?: boolean;
  /** It follows the spoken `INTRODUCTION`, which leads the network to expect a digit from the first word. */
  introduced?: boolean;
}

/** The network's mistakes change with small changes to the audio, while its right answers mostly stay. */
const TREATMENTS = {
  bright: { bright: true },
  plain: { hiss: true },
  slow: { bright: true, slow: true },
  spaced: { spaced: true },
  spacedSlow: { spaced: true, bright: true, slow: true, hiss: true },
  introduced: { introduced: true, bright: true, hiss: true },
} satisfies Record<string, Treatment>;

export type ViewName = keyof typeof TREATMENTS;

export const INTRODUCTION = "The number is";

export interface Recogniser {
  model: Moonshine;
  /** `INTRODUCTION` as spoken, at the phone's rate. */
  introduction: Float32Array;
}

const PEAK = 0.3;
/** Any more would raise a breath to the level of a word. */
const MOST_WORD_GAIN = 4;
const SLOWING = 1.1;
const HISS = 0.003;

const silence = (ms: number): Float32Array => new Float32Array(ms * BYTES_PER_MS);

function peakOf(samples: Float32Array): number {
  return samples.reduce((most, sample) => Math.max(most, Math.abs(sample)), Number.EPSILON);
}

function normalise(samples: Float32Array, leastPeak = 0): Float32Array {
  const gain = PEAK / Math.max(leastPeak, peakOf(samples));
  return samples.map((sample) => sample * gain);
}

/** Always the same hiss, so that the same audio always gets the same answer. */
function addHiss(samples: Float32Array): Float32Array {
  let state = 1;
  return samples.map((sample) => {
    state = (Math.imul(state, 1664525) + 1013904223) | 0;
    return sample + (HISS * state) / 2 ** 31;
  });
}

/** One utterance, treated in several ways. The network hears each view at most once, when it is asked for. */
export class Views {
  readonly seconds: number;
  readonly wordCount: WordCount;
  readonly #recogniser: Recogniser;
  readonly #words: readonly Float32Array[];
  readonly #samples: Float32Array;
  readonly #heard = new Map<ViewName, Prefix>();

  constructor(recogniser: Recogniser, samples: Float32Array) {
    this.#recogniser = recogniser;
    this.#samples = samples;
    this.seconds = samples.length / PHONE_RATE;
    ({ words: this.#words, count: this.wordCount } = splitWords(samples));
  }

  async hear(name: ViewName): Promise<Prefix> {
    const start = this.#heard.get(name) ?? (await this.#listen(TREATMENTS[name]));
    this.#heard.set(name, start);
    return start;
  }

  async hearAll(names: readonly ViewName[]): Promise<Prefix[]> {
    const starts = [];
    for (const name of names) starts.push(await this.hear(name));
    return starts;
  }

  async #listen(treatment: Treatment): Promise<Prefix> {
    let prefix = await this.#recogniser.model.listen(this.#treat(treatment));
    for (const token of treatment.introduced ? tokenizer.encode(INTRODUCTION, false) : []) {
      prefix = await prefix.extend(token);
    }
    return prefix;
  }

  #treat({ bright, spaced, slow, hiss, introduced }: Treatment): Float32Array {
    const leastPeak = peakOf(this.#samples) / MOST_WORD_GAIN;
    const source = spaced
      ? join(this.#words.flatMap((word) => [normalise(word, leastPeak), silence(150)]))
      : this.#samples;
    const lead = introduced ? [silence(50), normalise(this.#recogniser.introduction)] : [];
    const padded = join([
      ...lead,
      silence(hiss ? 150 : 50),
      normalise(bright ? brighten(source) : source),
      silence(100),
    ]);
    const wide = resample(padded, PHONE_RATE, slow ? MODEL_RATE * SLOWING : MODEL_RATE);
    return hiss ? addHiss(wide) : wide;
  }
}
