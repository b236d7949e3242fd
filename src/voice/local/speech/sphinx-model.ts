import { readFile } from "node:fs/promises";
import { join } from "node:path";

/** A frame holds 13 cepstra, their slopes and their curvatures, and each such stream is scored apart. */
export const CEPSTRA = 13;
export const STREAMS = 3;
const GAUSSIANS = 128;
export const STATES_A_PHONE = 3;
const LEAST_VARIANCE = 1e-4;
/** Mixture weights are stored as bytes, in steps of this many nats. */
const WEIGHT_STEP = 1024 * Math.log(1.0001);
/** A phone's place in its word: neither is 0, and both is their sum. */
const POSITION = { first: 1, last: 2 };

/** A third of a phone, in its context. All states of a phone mix the same Gaussians, with their own weights. */
export interface State {
  phone: number;
  weights: Float32Array;
}

function readGaussians(file: Buffer): Float32Array {
  // After the text come a byte-order mark, three dimensions, the streams' lengths and the count.
  const start = file.indexOf("endhdr\n") + "endhdr\n".length + 8 * 4;
  return Float32Array.from({ length: file.readInt32LE(start - 4) }, (_, i) =>
    file.readFloatLE(start + 4 * i),
  );
}

/** CMU Sphinx's acoustic model of telephone English. It knows sounds, and nothing of which words are likely. */
export class SphinxModel {
  readonly #means: Float32Array;
  readonly #precisions: Float32Array;
  readonly #logScales: Float32Array;
  readonly #weights: Buffer;
  readonly #stateCount: number;
  readonly #names: string[];
  readonly #triphones: Buffer;
  readonly #sequences: Buffer;

  static async load(folder: string): Promise<SphinxModel> {
    const read = (name: string): Promise<Buffer> => readFile(join(folder, name));
    return new SphinxModel(
      await read("mdef"),
      await read("means"),
      await read("variances"),
      await read("sendump"),
    );
  }

  /** The layouts of `definition` and `weights` are described at the top of those files. */
  private constructor(definition: Buffer, means: Buffer, variances: Buffer, weights: Buffer) {
    this.#means = readGaussians(means);
    this.#precisions = readGaussians(variances).map((variance) => 0.5 / Math.max(variance, LEAST_VARIANCE));
    this.#logScales = Float32Array.from({ length: this.#means.length / CEPSTRA }, (_, i) =>
      this.#precisions
        .subarray(i * CEPSTRA, (i + 1) * CEPSTRA)
        .reduce((sum, it) => sum + Math.log(it) / 2, 0),
    );

    const header = 12 + definition.readInt32LE(8);
    const field = (index: number): number => definition.readInt32LE(header + 4 * index);
    const namesAt = header + 10 * 4;
    this.#names = definition.toString("latin1", namesAt, namesAt + 8 * field(0)).split("\0", field(0));
    const treeAt = namesAt + 4 * Math.ceil((this.#names.join(" ").length + 1) / 4);
    const triphonesAt = treeAt + 8 * field(8);
    this.#triphones = definition.subarray(triphonesAt, triphonesAt + 12 * field(1));
    this.#sequences = definition.subarray(triphonesAt + this.#triphones.length + 4);
    this.#stateCount = field(4);
    this.#weights = weights.subarray(-STREAMS * GAUSSIANS * this.#stateCount);
  }

  /** The states of a word said between silences, from phones such as "S IH K S". */
  statesOf(pronunciation: string): State[] {
    const phones = pronunciation.split(" ").map((name) => this.#names.indexOf(name));
    const silence = this.#names.indexOf("SIL");
    return phones.flatMap((phone, i) => {
      const [left, right] = [phones[i - 1], phones[i + 1]];
      const position = (left === undefined ? POSITION.first : 0) + (right === undefined ? POSITION.last : 0);
      const key = position | (phone << 8) | ((left ?? silence) << 16) | ((right ?? silence) << 24);
      const sequence = this.#triphones.readInt32LE(12 * (this.#findTriphone(key) ?? phone));
      return Array.from({ length: STATES_A_PHONE }, (_, third) => {
        const state = this.#sequences.readUInt16LE(2 * (sequence * STATES_A_PHONE + third));
        const weights = Float32Array.from({ length: STREAMS * GAUSSIANS }, (_, gaussian) =>
          Math.exp(-WEIGHT_STEP * (this.#weights[gaussian * this.#stateCount + state] as number)),
        );
        return { phone, weights };
      });
    });
  }

  /** The log-likelihood of one frame in each of the states. */
  score(frame: Float32Array, states: readonly State[]): Float32Array {
    const byPhone = new Map<number, Float64Array>();
    return Float32Array.from(states, ({ phone, weights }) => {
      const densities = byPhone.get(phone) ?? this.#densities(frame, phone);
      byPhone.set(phone, densities);
      let score = 0;
      for (let stream = 0; stream < STREAMS; stream++) {
        let sum = Number.MIN_VALUE;
        for (let i = stream * GAUSSIANS; i < (stream + 1) * GAUSSIANS; i++) {
          sum += (weights[i] as number) * (densities[i] as number);
        }
        score += Math.log(sum);
      }
      return score;
    });
  }

  #findTriphone(key: number): number | undefined {
    for (let index = this.#names.length; 12 * index < this.#triphones.length; index++) {
      if (this.#triphones.readInt32LE(12 * index + 8) === key) return index;
    }
    return undefined;
  }

  #densities(frame: Float32Array, phone: number): Float64Array {
    const densities = new Float64Array(STREAMS * GAUSSIANS);
    const [means, precisions] = [this.#means, this.#precisions];
    for (let i = 0; i < densities.length; i++) {
      const gaussian = phone * densities.length + i;
      const from = Math.floor(i / GAUSSIANS) * CEPSTRA;
      let score = this.#logScales[gaussian] as number;
      for (let k = 0, at = gaussian * CEPSTRA; k < CEPSTRA; k++, at++) {
        const distance = (frame[from + k] as number) - (means[at] as number);
        score -= distance * distance * (precisions[at] as number);
      }
      densities[i] = Math.exp(score);
    }
    return densities;
  }
}
