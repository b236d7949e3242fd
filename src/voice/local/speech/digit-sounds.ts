import { createRequire } from "node:module";
import { dirname, join as joinPath } from "node:path";
import { addHiss, normalise } from "./loudness.ts";
import { SAMPLES_A_FRAME, SphinxFeatures } from "./sphinx-features.ts";
import { SphinxModel, STATES_A_PHONE, type State } from "./sphinx-model.ts";
import { join } from "./utterance.ts";

/** Costs are in nats. A bare "oh" is part of several other digits, so it has to win clearly. */
const PRONUNCIATIONS: [digit: number, phones: string, cost?: number][] = [
  [0, "Z IH R OW"],
  [0, "Z IY R OW"],
  [0, "Z EH R OW"],
  [0, "OW", 25],
  [1, "W AH N"],
  [2, "T UW"],
  [3, "TH R IY"],
  [4, "F AO R"],
  [4, "F OW R"],
  [4, "F AO"],
  [5, "F AY V"],
  [6, "S IH K S"],
  [7, "S EH V AH N"],
  [8, "EY T"],
  [9, "N AY N"],
];

/** Narrow lines and noise gates lose these at the edges of a word. */
const FAINT_START = /^(S|Z|F|TH|T) /;
const FAINT_END = / (K S|T|V|N)$/;
/** Once the consonants are lost, the vowel's length is much of what tells one digit from another. */
const LONG_VOWEL = /^(EY|UW|AY|OW|AO)$/;
const FRAMES_A_STATE = 2;
const FRAMES_A_LONG_STATE = 6;
/** What it costs to be a frame quicker than that. A word can be up to twice as quick. */
const HURRY_COST = 8;
/** Digital silence has no logarithm, and is like nothing that the model was trained on. */
const HISS = 0.0007;

interface Word {
  digit: number;
  cost: number;
  /** The states to pass through, each repeated for the frames that it should last at least. */
  steps: number[];
  /** How many steps may be missing at the start, and at the end. */
  faintStart: number;
  faintEnd: number;
}

/** The log-likelihood of the best path through silence, the word, and silence again. */
function align({ steps, faintStart, faintEnd, cost }: Word, frames: readonly Float32Array[]): number {
  const best = new Float64Array(steps.length).fill(-Infinity);
  const at = (step: number): number => best[step] ?? -Infinity;
  let before = 0;
  let after = -Infinity;
  for (const scores of frames) {
    const silence = Math.max(...scores.subarray(0, STATES_A_PHONE));
    after = Math.max(after, ...best.subarray(-1 - faintEnd)) + silence;
    for (let step = steps.length - 1; step >= 0; step--) {
      const entered = step <= faintStart ? before : -Infinity;
      const reached = Math.max(at(step), at(step - 1), at(step - 2) - HURRY_COST, entered);
      best[step] = reached + (scores[steps[step] as number] as number);
    }
    before += silence;
  }
  return Math.max(after, at(steps.length - 1)) - cost;
}

/** A second opinion on digits, from their sounds alone: it has no leaning towards any sequence. */
export class DigitSounds {
  readonly #model: SphinxModel;
  readonly #features: SphinxFeatures;
  /** Silence comes first. */
  readonly #states: State[];
  readonly #words: Word[];

  static async load(): Promise<DigitSounds> {
    const models = joinPath(dirname(createRequire(import.meta.url).resolve("soundswallower")), "model");
    return new DigitSounds(
      await SphinxModel.load(joinPath(models, "en-us")),
      await SphinxFeatures.load(models),
    );
  }

  private constructor(model: SphinxModel, features: SphinxFeatures) {
    this.#model = model;
    this.#features = features;
    this.#states = model.statesOf("SIL");
    this.#words = PRONUNCIATIONS.map(([digit, pronunciation, cost = 0]) => {
      const phones = pronunciation.split(" ");
      const steps = model.statesOf(pronunciation).flatMap((state, index) => {
        const place = Math.floor(index / STATES_A_PHONE);
        const phone = phones[place] ?? "";
        const long = LONG_VOWEL.test(phone) || (phone === "IY" && place === phones.length - 1);
        return new Array<number>(long ? FRAMES_A_LONG_STATE : FRAMES_A_STATE).fill(
          this.#states.push(state) - 1,
        );
      });
      const faint = (edge: RegExp): number =>
        (edge.exec(pronunciation)?.[1]?.split(" ").length ?? 0) * STATES_A_PHONE * FRAMES_A_STATE;
      return { digit, cost, steps, faintStart: faint(FAINT_START), faintEnd: faint(FAINT_END) };
    });
  }

  /** For each of a turn's words, the log-likelihood of the digits 0 to 9. Only their differences matter. */
  score(words: readonly Float32Array[]): number[][] {
    const frames = this.#features
      .framesOf(addHiss(normalise(join(words)), HISS))
      .map((frame) => this.#model.score(frame, this.#states));
    let end = 0;
    return words.map(({ length }) => {
      end += length;
      const own = frames.slice(
        Math.round((end - length) / SAMPLES_A_FRAME),
        Math.round(end / SAMPLES_A_FRAME),
      );
      return Array.from({ length: 10 }, (_, digit) =>
        Math.max(...this.#words.filter((word) => word.digit === digit).map((word) => align(word, own))),
      );
    });
  }
}
