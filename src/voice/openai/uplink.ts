import { BYTES_PER_MS } from "../../audio/g711.ts";
import { peakOf } from "../../audio/peak.ts";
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

export interface AudioSink {
  /** Base64. */
  append(audio: string): void;
}

/**
 * Sends the caller's audio on. A system call costs more than all else that is done with a frame, so line noise
 * goes in batches. A sound ends the batch at once, and nothing waits while the model hears speech.
 */
export class Uplink {
  readonly #sink: AudioSink;
  readonly #stalled: Alarm;
  /** Off the heap: under load a string would wait long enough to be promoted, and bring on full collections. */
  readonly #batch = Buffer.allocUnsafeSlow(2 * BATCH_BYTES);
  #held = 0;
  #quietBytes = 0;
  #speech = false;

  constructor(clock: Clock, sink: AudioSink) {
    this.#sink = sink;
    this.#stalled = new Alarm(clock, () => this.flush());
  }

  /** Gives whether the frame is loud. One that does not wait goes on as the text that came. */
  push(payload: string): boolean {
    const samples = atob(payload);
    const peak = peakOf(samples);
    const fits = samples.length <= BATCH_BYTES;
    if (!fits) this.flush();
    const first = this.#held === 0;
    this.#quietBytes = peak < QUIET ? Math.min(this.#quietBytes + samples.length, HANGOVER_BYTES + 1) : 0;
    const mayWait = fits && !this.#speech && this.#quietBytes > HANGOVER_BYTES;
    if (first && !mayWait) {
      this.#sink.append(payload);
      return peak >= LOUD;
    }
    this.#held += this.#batch.write(samples, this.#held, "latin1");
    if (!mayWait || this.#held >= BATCH_BYTES) this.flush();
    else if (first) this.#stalled.set(LONGEST_WAIT_MS);
    return peak >= LOUD;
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
    if (held > 0) this.#sink.append(this.#batch.toString("base64", 0, held));
  }
}
