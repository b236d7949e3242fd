import { join } from "node:path";
import type { Locale } from "../../../core/language.ts";
import type { Clock } from "../../../host/clock.ts";
import { MODULE_EXTENSION } from "../../../host/package-files.ts";
import { WorkerQueue } from "../../../host/worker-queue.ts";
import type { SynthesisRequest } from "./flite.ts";
import type { Expected, Recognition, RecognitionRequest } from "./recognition.ts";

export type { Expected, Recognition } from "./recognition.ts";

const NOTHING_EXPECTED: Expected = { digitCounts: [], phrases: [], open: false };

/**
 * Recognition and synthesis on this machine, each in its own worker thread. Share one among all calls.
 *
 * @example
 * const speech = new LocalSpeech(systemClock);
 * const mulaw = await speech.synthesise("4 3 2 1");
 * await speech.recognise(mulaw, { digitCounts: [4], phrases: [], open: false }); // { text: "4 3 2 1", sure: true }
 */
export class LocalSpeech {
  readonly #recognition: WorkerQueue<RecognitionRequest, Recognition>;
  readonly #synthesis: WorkerQueue<SynthesisRequest, Uint8Array>;

  constructor(clock: Clock) {
    this.#recognition = new WorkerQueue(clock, {
      what: "Speech recognition",
      file: join(import.meta.dirname, `recognition-worker${MODULE_EXTENSION}`),
      mostWaiting: 32,
      waitMs: 45_000,
      workMs: 60_000,
    });
    this.#synthesis = new WorkerQueue(clock, {
      what: "Speech synthesis",
      file: join(import.meta.dirname, `synthesis-worker${MODULE_EXTENSION}`),
      mostWaiting: 256,
      waitMs: 45_000,
      workMs: 60_000,
    });
  }

  /** Loads both engines now, so that the first caller does not wait for them. */
  async warm(): Promise<void> {
    await Promise.all([this.synthesise(""), this.recognise(new Uint8Array(0), NOTHING_EXPECTED)]);
  }

  /** Takes one turn of 8 kHz μ-law. */
  recognise(mulaw: Uint8Array, { digitCounts, phrases, open }: Expected): Promise<Recognition> {
    // A copy, since the caller may reuse its buffer while the request waits.
    return this.#recognition.run({ mulaw: new Uint8Array(mulaw), expected: { digitCounts, phrases, open } });
  }

  /** Gives 8 kHz μ-law, which is empty when the text has nothing to pronounce. */
  synthesise(text: string, locale: Locale = "en"): Promise<Uint8Array> {
    return this.#synthesis.run({ text, locale });
  }

  async close(): Promise<void> {
    await Promise.all([this.#recognition.close(), this.#synthesis.close()]);
  }
}
