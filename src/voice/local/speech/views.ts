import { BYTES_PER_MS, PHONE_RATE } from "../../../audio/g711.ts";
import { resample } from "../../../audio/resample.ts";
import type { DigitSounds } from "./digit-sounds.ts";
import { addHiss, brighten, normalise, peakOf } from "./loudness.ts";
import { MODEL_RATE, type Moonshine, type Prefix } from "./moonshine.ts";
import { countSyllables, join, splitWords, type WordCount } from "./utterance.ts";

/** The network's mistakes change with small changes to the audio, while its right answers mostly stay. */
export type ViewName = "bright" | "plain" | "spaced";

export interface Recogniser {
  model: Moonshine;
  sounds: DigitSounds;
}

/** Any more would raise a breath to the level of a word. */
const MOST_WORD_GAIN = 4;
/** Enough to cover the edges of digital silence. */
const HISS = 0.003;

const silence = (ms: number): Float32Array => new Float32Array(ms * BYTES_PER_MS);
const widen = (...parts: Float32Array[]): Float32Array => resample(join(parts), PHONE_RATE, MODEL_RATE);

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
    const start = this.#heard.get(name) ?? (await this.#recogniser.model.listen(this.#treat(name)));
    this.#heard.set(name, start);
    return start;
  }

  async hearAll(names: readonly ViewName[]): Promise<Prefix[]> {
    const starts = [];
    for (const name of names) starts.push(await this.hear(name));
    return starts;
  }

  /** One word, played twice: the network makes little of very short audio. */
  hearWord(place: number): Promise<Prefix> {
    const word = normalise(brighten(this.#words[place] ?? silence(0)));
    return this.#recogniser.model.listen(widen(silence(30), word, silence(50), word, silence(50)));
  }

  syllablesIn(place: number): number {
    return countSyllables(this.#words[place] ?? silence(0));
  }

  scoreSounds(): number[][] {
    return this.#recogniser.sounds.score(this.#words);
  }

  #treat(name: ViewName): Float32Array {
    if (name === "bright") return widen(silence(50), normalise(brighten(this.#samples)), silence(100));
    if (name === "plain") return addHiss(widen(silence(150), normalise(this.#samples), silence(100)), HISS);
    const leastPeak = peakOf(this.#samples) / MOST_WORD_GAIN;
    const spaced = this.#words.flatMap((word) => [normalise(word, leastPeak), silence(150)]);
    return widen(silence(50), ...spaced, silence(100));
  }
}
