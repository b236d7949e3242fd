import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { env, InferenceSession, Tensor } from "onnxruntime-web";
import { assetPath } from "../../../host/package-files.ts";

export const MODEL_RATE = 16_000;
export const START_TOKEN = 1;
export const END_TOKEN = 2;

const HEADS = 8;
const HEAD_SIZE = 36;

type Tensors = Record<string, Tensor>;

/** A transcript in the making: how likely each token is to come next. */
export interface Prefix {
  /** Log-probabilities, by token. */
  next: Float32Array;
  extend(token: number): Promise<Prefix>;
}

function logSoftmax(logits: Float32Array): Float32Array {
  let top = -Infinity;
  for (let i = 0; i < logits.length; i++) top = Math.max(top, logits[i] as number);
  let sum = 0;
  for (let i = 0; i < logits.length; i++) {
    const below = (logits[i] as number) - top;
    if (below > -16) sum += Math.exp(below);
  }
  const shift = top + Math.log(sum);
  for (let i = 0; i < logits.length; i++) logits[i] = (logits[i] as number) - shift;
  return logits;
}

async function openSession(file: string): Promise<InferenceSession> {
  const path = assetPath("speech", file);
  if (!existsSync(path)) throw new Error(`The speech weights are missing (${path}). Run scripts/build.`);
  return InferenceSession.create(await readFile(path), { logSeverityLevel: 3 });
}

/** The Moonshine network, one token at a time. It leaves the choice of tokens to its caller. */
export class Moonshine {
  readonly #encoder: InferenceSession;
  readonly #decoder: InferenceSession;

  static async load(): Promise<Moonshine> {
    // The other cores belong to the calls.
    env.wasm.numThreads = 1;
    env.logLevel = "error";
    return new Moonshine(
      await openSession("encoder_model.onnx"),
      await openSession("decoder_model_merged.onnx"),
    );
  }

  private constructor(encoder: InferenceSession, decoder: InferenceSession) {
    this.#encoder = encoder;
    this.#decoder = decoder;
  }

  /** Takes samples at `MODEL_RATE`, and gives the empty transcript. */
  async listen(samples: Float32Array): Promise<Prefix> {
    const encoded = await this.#encoder.run({ input_values: new Tensor(samples, [1, samples.length]) });
    const feeds: Tensors = { encoder_hidden_states: encoded.last_hidden_state as Tensor };
    for (const name of this.#decoder.inputNames.filter((input) => input.startsWith("past_"))) {
      feeds[name] = new Tensor(new Float32Array(0), [0, HEADS, 1, HEAD_SIZE]);
    }
    return this.#step(feeds, START_TOKEN, false);
  }

  async #step(past: Tensors, token: number, cached: boolean): Promise<Prefix> {
    const outputs = await this.#decoder.run({
      ...past,
      input_ids: new Tensor(BigInt64Array.of(BigInt(token)), [1, 1]),
      use_cache_branch: new Tensor("bool", [cached]),
    });
    const present = { ...past };
    for (const [name, tensor] of Object.entries(outputs)) {
      // Attention over the audio is worked out at the first step only; later steps return placeholders.
      if (name.includes(".decoder.") || (!cached && name.includes(".encoder."))) {
        present[name.replace("present", "past_key_values")] = tensor;
      }
    }
    // Searches over the same audio mostly walk the same tokens, so each step is paid for once.
    const children = new Map<number, Promise<Prefix>>();
    return {
      next: logSoftmax(outputs.logits?.data as Float32Array),
      extend: (following) => {
        const child = children.get(following) ?? this.#step(present, following, true);
        children.set(following, child);
        return child;
      },
    };
  }
}
