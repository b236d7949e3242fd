import { BYTES_PER_MS } from "../../audio/g711.ts";
import { reaches } from "../../audio/peak.ts";
import { byteLengthOf } from "../../audio/sound.ts";
import { Alarm } from "../../host/alarm.ts";
import type { Clock } from "../../host/clock.ts";

/** A frame whose peak is under this μ-law magnitude, about -42 dBFS, is line noise. */
const QUIET = 0x18;
/** About -30 dBFS. */
const LOUD = 0x30;
export const BATCH_MS = 200;
/** After a sound, voice detection has this long to call it speech before frames are batched again. */
export const HANGOVER_MS = 500;
/** For a line that stops sending. One that keeps time fills its batch first. */
const LONGEST_WAIT_MS = BATCH_MS + 100;
const BATCH_BYTES = BATCH_MS * BYTES_PER_MS;
const HANGOVER_BYTES = HANGOVER_MS * BYTES_PER_MS;

function samplesIn({ buffer, byteOffset, length }: Buffer): DataView {
  return new DataView(buffer, byteOffset, length);
}

/**
 * Sends the caller's audio on. A system call costs more than all else that is done with a frame, so line noise
 * goes in batches. A sound ends the batch at once, and nothing waits while the model hears speech.
 */
export class Uplink {
  readonly #send: (payload: string) => void;
  readonly #stalled: Alarm;
  readonly #batch = Buffer.allocUnsafeSlow(2 * BATCH_BYTES);
  readonly #samples = samplesIn(this.#batch);
  #held = 0;
  #quietBytes = 0;
  #speech = false;

  /** `send` is given base64. */
  constructor(clock: Clock, send: (payload: string) => void) {
    this.#send = send;
    this.#stalled = new Alarm(clock, () => this.flush());
  }

  /** Gives whether the frame is loud. One that does not wait goes on as the text that came. */
  push(payload: string): boolean {
    const bytes = byteLengthOf(payload);
    if (bytes > BATCH_BYTES) this.flush();
    const held = this.#held;
    const samples = bytes > BATCH_BYTES ? samplesIn(Buffer.from(payload, "base64")) : this.#samples;
    if (bytes <= BATCH_BYTES) this.#batch.write(payload, held, "base64");
    const quiet = !reaches(samples, held, held + bytes, QUIET);
    const loud = !quiet && reaches(samples, held, held + bytes, LOUD);
    this.#quietBytes = quiet ? Math.min(this.#quietBytes + bytes, HANGOVER_BYTES + 1) : 0;
    const mayWait = !this.#speech && this.#quietBytes > HANGOVER_BYTES && bytes <= BATCH_BYTES;
    if (held === 0 && !mayWait) {
      this.#send(payload);
      return loud;
    }
    this.#held += bytes;
    if (!mayWait || this.#held >= BATCH_BYTES) this.flush();
    else if (held === 0) this.#stalled.set(LONGEST_WAIT_MS);
    return loud;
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
