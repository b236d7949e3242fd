import { BYTES_PER_MS } from "../../audio/g711.ts";
import { Alarm } from "../../host/alarm.ts";
import type { Clock } from "../../host/clock.ts";

/** A frame whose peak is under this μ-law magnitude, about -42 dBFS, is line noise. */
const QUIET = 0x18;
export const BATCH_MS = 200;
/** After a sound, voice detection has this long to call it speech before frames are batched again. */
export const HANGOVER_MS = 500;
/** For a line that stops sending. One that keeps time fills its batch first. */
const LONGEST_WAIT_MS = BATCH_MS + 100;
const BATCH_BYTES = BATCH_MS * BYTES_PER_MS;

/**
 * Sends the caller's audio on. A system call costs more than all else that is done with a frame, so line noise
 * goes in batches. A sound ends the batch at once, and nothing waits while the model hears speech.
 */
export class Uplink {
  readonly #send: (payload: string) => void;
  readonly #stalled: Alarm;
  readonly #batch = Buffer.allocUnsafeSlow(2 * BATCH_BYTES);
  #held = 0;
  #quietMs = 0;
  #speech = false;

  /** `send` is given base64. */
  constructor(clock: Clock, send: (payload: string) => void) {
    this.#send = send;
    this.#stalled = new Alarm(clock, () => this.flush());
  }

  /** `peak`: the frame's greatest μ-law magnitude. */
  push(payload: string, bytes: number, peak: number): void {
    this.#quietMs = peak < QUIET ? this.#quietMs + bytes / BYTES_PER_MS : 0;
    const mayWait = !this.#speech && this.#quietMs > HANGOVER_MS;
    if (bytes > BATCH_BYTES) this.flush();
    if (bytes > BATCH_BYTES || (!mayWait && this.#held === 0)) {
      this.#send(payload);
      return;
    }
    if (this.#held === 0) this.#stalled.set(LONGEST_WAIT_MS);
    this.#held += this.#batch.write(payload, this.#held, "base64");
    if (!mayWait || this.#held >= BATCH_BYTES) this.flush();
  }

  /** Voice detection has found the start of speech, or its end. */
  hearsSpeech(speech: boolean): void {
    this.#speech = speech;
    if (speech) this.flush();
  }

  flush(): void {
    const held = this.#held;
    this.#held = 0;
    this.#stalled.clear();
    if (held > 0) this.#send(this.#batch.toString("base64", 0, held));
  }
}
