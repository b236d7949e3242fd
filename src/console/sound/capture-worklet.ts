import { Framer } from "./framer.ts";

/** An input that has gone away has no channels, and the server needs silence to end a turn. */
const SILENCE = new Float32Array(128);

class Capture extends AudioWorkletProcessor {
  readonly #framer = new Framer(sampleRate);

  process(inputs: Float32Array[][]): boolean {
    for (const frame of this.#framer.push(inputs[0]?.[0] ?? SILENCE)) this.port.postMessage(frame);
    return true;
  }
}

registerProcessor("capture", Capture);
