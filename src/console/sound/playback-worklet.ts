import { PlaybackQueue } from "./playback-queue.ts";

export type PlaybackOrder =
  { kind: "play"; mulaw: Uint8Array } | { kind: "mark"; name: string } | { kind: "clear" };

export type PlaybackReport = { kind: "played"; name: string } | { kind: "overflowed" };

class Playback extends AudioWorkletProcessor {
  readonly #queue: PlaybackQueue;

  constructor({ processorOptions }: AudioWorkletNodeOptions) {
    super();
    const report = (message: PlaybackReport): void => this.port.postMessage(message);
    this.#queue = new PlaybackQueue({
      rate: sampleRate,
      latencyMs: processorOptions.latencyMs,
      played: (name) => report({ kind: "played", name }),
      overflowed: () => report({ kind: "overflowed" }),
    });
    this.port.onmessage = ({ data }: MessageEvent<PlaybackOrder>) => {
      if (data.kind === "play") this.#queue.play(data.mulaw);
      else if (data.kind === "mark") this.#queue.mark(data.name);
      else this.#queue.clear();
    };
  }

  process(_: Float32Array[][], outputs: Float32Array[][]): boolean {
    const block = outputs[0]?.[0];
    if (block) this.#queue.render(block);
    return true;
  }
}

registerProcessor("playback", Playback);
