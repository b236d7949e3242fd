import { BYTES_PER_MS, MULAW_SILENCE } from "../../audio/g711.ts";
import type { Cancel, Clock } from "../../host/clock.ts";
import { Tape } from "../strict/bounded.ts";
import { Playback, TEN_MINUTES } from "./playback.ts";

export const FRAME_MS = 20;
const FRAME_BYTES = FRAME_MS * BYTES_PER_MS;
const SILENT_FRAME = new Uint8Array(FRAME_BYTES).fill(MULAW_SILENCE);
// After a longer stall the line slips, as a burst would play audio that the server had no chance to clear.
const CATCH_UP_MS = 100;

export interface Frame {
  inbound: Uint8Array;
  outbound: Uint8Array;
  speaking: boolean;
}

function padded(audio: Uint8Array): Uint8Array {
  if (audio.length === 0) return SILENT_FRAME;
  const frame = SILENT_FRAME.slice();
  frame.set(audio);
  return frame;
}

/** The phone line: moves 20 ms of audio each way on every tick, and records both. */
export class Line {
  readonly speech: Playback = new Playback();
  readonly playback: Playback;
  readonly heard: Tape = new Tape(TEN_MINUTES);
  readonly caller: Tape = new Tape(TEN_MINUTES);
  readonly agent: Tape = new Tape(TEN_MINUTES);
  #cancel: Cancel | undefined;

  constructor(echo: (name: string) => void) {
    this.playback = new Playback(echo);
  }

  start(clock: Clock, speed: number, onFrame: (frame: Frame) => void): void {
    if (this.#cancel) return;
    const period = FRAME_MS / speed;
    let due = clock.now() + period;
    const tick = (): void => {
      due = Math.max(due, clock.now() - CATCH_UP_MS);
      do {
        due += period;
        onFrame(this.#advance());
      } while (this.#cancel && due <= clock.now());
      if (this.#cancel) this.#cancel = clock.after(due - clock.now(), tick);
    };
    this.#cancel = clock.after(period, tick);
  }

  stop(): void {
    this.#cancel?.();
    this.#cancel = undefined;
  }

  #advance(): Frame {
    const spoken = this.speech.take(FRAME_BYTES);
    const played = this.playback.take(FRAME_BYTES);
    const frame = { inbound: padded(spoken), outbound: padded(played), speaking: spoken.length > 0 };
    this.heard.append(played);
    this.caller.append(frame.inbound);
    this.agent.append(frame.outbound);
    return frame;
  }
}
