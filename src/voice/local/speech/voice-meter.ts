import loadFvad, { type Fvad } from "@echogarden/fvad-wasm";
import { decodeMulaw, PHONE_RATE } from "../../../audio/g711.ts";
import { HighPass, levelOf } from "./loudness.ts";

export const FRAME_MS = 20;
export const FRAME_BYTES = 160;

export interface Reading {
  /** In decibels below full scale. */
  level: number;
  /** Whether fvad takes the frame for a voice. It also takes much noise for one. */
  voiced: boolean;
}

const LENIENT_MODE = 0;
const COMFORTABLE_LEVEL = -22;
const MOST_GAIN_DB = 30;
const LOUDEST_FADE_DB = 0.2;

let shared: Promise<Fvad> | undefined;

/** Measures a stream frame by frame. */
export class VoiceMeter {
  readonly #fvad: Fvad;
  readonly #handle: number;
  readonly #frame: number;
  readonly #highPass = new HighPass();
  #loudest = -Infinity;

  static async create(): Promise<VoiceMeter> {
    shared ??= loadFvad();
    return new VoiceMeter(await shared);
  }

  private constructor(fvad: Fvad) {
    this.#fvad = fvad;
    this.#handle = fvad._fvad_new();
    this.#frame = fvad._malloc(FRAME_BYTES * 2);
    fvad._fvad_set_sample_rate(this.#handle, PHONE_RATE);
    fvad._fvad_set_mode(this.#handle, LENIENT_MODE);
  }

  read(mulaw: Uint8Array): Reading {
    const samples = this.#highPass.push(decodeMulaw(mulaw));
    const level = levelOf(samples);
    // fvad is deaf to quiet speakers, so they are turned up for it.
    this.#loudest = Math.max(level, this.#loudest - LOUDEST_FADE_DB);
    const gain = 10 ** (Math.max(0, Math.min(MOST_GAIN_DB, COMFORTABLE_LEVEL - this.#loudest)) / 20);
    const pcm = samples.map((sample) => Math.max(-1, Math.min(1, sample * gain)) * 32767);
    this.#fvad.HEAP16.set(pcm, this.#frame / 2);
    return { level, voiced: this.#fvad._fvad_process(this.#handle, this.#frame, FRAME_BYTES) === 1 };
  }

  close(): void {
    this.#fvad._fvad_free(this.#handle);
    this.#fvad._free(this.#frame);
  }
}
