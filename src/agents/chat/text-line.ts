import { randomUUID } from "node:crypto";
import type { CallDetails, Line, LineListener, TransferOutcome } from "../../call/carrier.ts";
import type { Speaker } from "../../call/voice-model.ts";

/** One loud frame of μ-law. It stands for a text, so that the call tracks its printing as it would its playing. */
export const BLIP: Uint8Array = new Uint8Array(160);

/** What is urgent only fills a silence, and a reader hears none. */
export const textSpeaker: Speaker = {
  async *speak(_text, _signal, manner) {
    if (!manner?.urgent) yield BLIP;
  },
};

export interface TextLineOptions {
  from?: string | undefined;
  to?: string | undefined;
  /** How each transfer ends, as nobody is rung. Defaults to `failed`. */
  transfer?: TransferOutcome | undefined;
  /** Resolves once all that has been shown is printed. Rejects if it cannot be. */
  printed?(): Promise<void>;
}

/** A line with no sound. It echoes a mark once the words before it are printed. */
export class TextLine implements Line {
  readonly details: CallDetails;
  serial = 0;
  listener: LineListener | undefined;
  readonly #options: TextLineOptions;

  constructor(options: TextLineOptions) {
    const { from = "", to = "" } = options;
    this.details = { carrier: "chat", callId: randomUUID(), from, to };
    this.#options = options;
  }

  mark(name: string): void {
    // A model's words are shown just after their mark is asked for.
    Promise.resolve()
      .then(() => this.#options.printed?.())
      .then(
        () => this.listener?.mark(name),
        () => this.listener?.ended("caller_hung_up"),
      );
  }

  async transfer(): Promise<TransferOutcome> {
    // A caller comes back from a transfer on a new stream.
    this.serial += 1;
    return this.#options.transfer ?? "failed";
  }

  play(): void {}

  clear(): void {}

  close(): void {}

  async hangUp(): Promise<void> {}
}
