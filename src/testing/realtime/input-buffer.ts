import { TEN_MINUTES } from "../carriers/playback.ts";
import { Tape } from "../strict/bounded.ts";
import { type Emit, newId } from "./conversation.ts";
import { decodeAudio, invalid, Rejection } from "./rejection.ts";
import { bytesPerMs, loudness } from "./sound.ts";
import type { SessionConfig, TurnDetection } from "./types.ts";

const WINDOW_MS = 10;
const ONSET_MS = 30;
// The default threshold of 0.5 then sits near -40 dBFS: above line noise, below quiet speech.
const LOUDNESS_AT_FULL_THRESHOLD = 0.02;
const SHORTEST_COMMIT_MS = 100;
const APPEND_LIMIT = 15 << 20;

interface Listener {
  emit: Emit;
  speechStarted(vad: TurnDetection): void;
  /** `vad` is absent when the client committed. */
  committed(itemId: string, ms: number, vad?: TurnDetection): void;
}

/** The caller's audio, and voice detection on it. Time here is counted in samples, never by a clock. */
export class InputBuffer {
  readonly tape: Tape = new Tape(TEN_MINUTES);
  readonly #listener: Listener;
  #partial = Buffer.alloc(0);
  #ms = 0;
  #startMs = 0;
  #loudMs = 0;
  #quietMs = 0;
  #speechItemId: string | undefined;

  constructor(listener: Listener) {
    this.#listener = listener;
  }

  append(base64: string, { format, turn_detection: vad }: SessionConfig["audio"]["input"]): void {
    if (base64.length === 0 || base64.length > APPEND_LIMIT) invalid("audio", "expected 1 byte to 15 MiB");
    const audio = decodeAudio("audio", base64);
    if (format.type === "audio/pcm" && audio.length % 2) invalid("audio", "expected whole 16-bit samples");
    this.tape.append(audio);
    const size = WINDOW_MS * bytesPerMs(format);
    let rest = Buffer.concat([this.#partial, audio]);
    for (; rest.length >= size; rest = rest.subarray(size)) {
      this.#ms += WINDOW_MS;
      if (vad) this.#detect(loudness(format, rest.subarray(0, size)), vad);
    }
    this.#partial = rest;
  }

  commit(): void {
    const ms = this.#ms - this.#startMs;
    if (ms < SHORTEST_COMMIT_MS) {
      const message = `A commit needs ${SHORTEST_COMMIT_MS} ms of audio, but the buffer has ${ms} ms.`;
      throw new Rejection("input_audio_buffer_commit_empty", message);
    }
    this.#commit();
  }

  clear(): void {
    this.#reset();
    this.#listener.emit({ type: "input_audio_buffer.cleared" });
  }

  #detect(level: number, vad: TurnDetection): void {
    const { threshold = 0.5, prefix_padding_ms = 300, silence_duration_ms = 500 } = vad;
    const loud = level > threshold * LOUDNESS_AT_FULL_THRESHOLD;
    this.#loudMs = loud ? this.#loudMs + WINDOW_MS : 0;
    this.#quietMs = loud ? 0 : this.#quietMs + WINDOW_MS;
    const item_id = this.#speechItemId;
    if (item_id && !loud && this.#quietMs >= silence_duration_ms) {
      this.#listener.emit({ type: "input_audio_buffer.speech_stopped", item_id, audio_end_ms: this.#ms });
      this.#commit(vad);
    } else if (!item_id && this.#loudMs >= ONSET_MS) {
      this.#speechItemId = newId("item");
      this.#startMs = Math.max(this.#startMs, this.#ms - this.#loudMs - prefix_padding_ms);
      const type = "input_audio_buffer.speech_started";
      this.#listener.emit({ type, item_id: this.#speechItemId, audio_start_ms: this.#startMs });
      this.#listener.speechStarted(vad);
    }
  }

  #commit(vad?: TurnDetection): void {
    const itemId = this.#speechItemId ?? newId("item");
    const ms = this.#ms - this.#startMs;
    this.#reset();
    this.#listener.committed(itemId, ms, vad);
  }

  #reset(): void {
    this.#speechItemId = undefined;
    this.#startMs = this.#ms;
    this.#loudMs = 0;
  }
}
