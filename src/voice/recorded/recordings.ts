import { BYTES_PER_MS, mulawMagnitude } from "../../audio/g711.ts";
import type { Speaker } from "../../call/voice-model.ts";
import { messageOf } from "../../core/errors.ts";
import type { Clock } from "../../host/clock.ts";
import { HttpError } from "../../host/http.ts";
import type { Log } from "../../host/log.ts";
import type { RecordingFolder } from "./folder.ts";
import { keyOf, type Piece, spokenWords } from "./pieces.ts";

/** Over an hour of audio. */
const MAX_BYTES = 32 * 1024 * 1024;
const MAX_PIECE_BYTES = 60_000 * BYTES_PER_MS;
const FIRST_RETRY_MS = 2_000;
const LONGEST_RETRY_MS = 5 * 60_000;
/** A μ-law magnitude of about -48 dBFS. */
const AUDIBLE = 0x10;

/** Asking again would give the same. */
class UnusableError extends Error {}

function trimmed(audio: Uint8Array): Uint8Array {
  const audible = (byte: number): boolean => mulawMagnitude(byte) >= AUDIBLE;
  return audio.subarray(Math.max(0, audio.findIndex(audible)), audio.findLastIndex(audible) + 1);
}

/**
 * A speaker's recordings of fixed pieces, for when it fails. Without a folder they last as long as the process.
 *
 * @example
 * const recordings = new Recordings(speaker, folder, clock, log);
 * void recordings.record(piecesToRecord([flow]));
 */
export class Recordings {
  readonly #speaker: Speaker;
  readonly #folder: RecordingFolder | undefined;
  readonly #clock: Clock;
  readonly #log: Log;
  readonly #audio = new Map<string, Uint8Array>();
  readonly #stop = new AbortController();
  #bytes = 0;
  #mostWords = 0;
  #work: Promise<unknown> = Promise.resolve();

  constructor(speaker: Speaker, folder: RecordingFolder | undefined, clock: Clock, log: Log) {
    this.#speaker = speaker;
    this.#folder = folder;
    this.#clock = clock;
    this.#log = log;
  }

  /** How many words the longest piece has. */
  get mostWords(): number {
    return this.#mostWords;
  }

  get(key: string): Uint8Array | undefined {
    return this.#audio.get(key);
  }

  /** Takes what the folder has, and fetches nothing. */
  async load(pieces: readonly Piece[]): Promise<void> {
    this.#work = this.#read(pieces);
    await this.#work;
  }

  /** Takes what the folder has, and fetches the rest one at a time. It never rejects. */
  async record(pieces: readonly Piece[]): Promise<void> {
    if (pieces.length === 0) return;
    this.#work = this.#read(pieces).then(async (missing) => {
      await this.#folder?.prune(pieces);
      await this.#fetchAll(missing);
    });
    await this.#work;
  }

  async close(): Promise<void> {
    this.#stop.abort();
    await this.#work;
  }

  get #goesOn(): boolean {
    return !this.#stop.signal.aborted && this.#bytes < MAX_BYTES;
  }

  /** Gives the pieces that are missing. */
  async #read(pieces: readonly Piece[]): Promise<Piece[]> {
    const missing: Piece[] = [];
    for (const piece of pieces) {
      if (this.#audio.has(keyOf(piece.locale, spokenWords(piece)))) continue;
      const audio = this.#goesOn ? await this.#folder?.read(piece) : undefined;
      if (audio) this.#keep(piece, audio);
      else missing.push(piece);
    }
    return missing;
  }

  async #fetchAll(left: Piece[]): Promise<void> {
    if (left.length === 0) return;
    if (this.#goesOn) this.#log.info({ missing: left.length }, "Recording what the local voice cannot say.");
    let retryMs = FIRST_RETRY_MS;
    for (let piece = left[0]; piece && this.#goesOn; piece = left[0]) {
      left.shift();
      try {
        const audio = await this.#fetch(piece);
        this.#keep(piece, audio);
        await this.#folder?.write(piece, audio);
        retryMs = FIRST_RETRY_MS;
      } catch (error) {
        if (this.#stop.signal.aborted) return;
        const hopeless =
          error instanceof UnusableError || (error instanceof HttpError && error.status === 400);
        // To the back, so that one bad piece cannot hold up the rest.
        if (!hopeless) left.push(piece);
        const fields = { error: messageOf(error), text: piece.text, missing: left.length };
        this.#log.warn(
          fields,
          `A recording failed, and ${hopeless ? "is left out" : "will be tried again"}.`,
        );
        if (left.length > 0) await this.#pause(retryMs);
        retryMs = Math.min(2 * retryMs, LONGEST_RETRY_MS);
      }
    }
    if (left.length === 0) this.#log.info({ pieces: this.#audio.size }, "Recording is over.");
    else if (!this.#stop.signal.aborted)
      this.#log.warn({ missing: left.length }, "There is no room for more recordings.");
  }

  async #fetch({ locale, text }: Piece): Promise<Uint8Array> {
    const parts: Uint8Array[] = [];
    let bytes = 0;
    for await (const part of this.#speaker.speak(text, this.#stop.signal, { locale })) {
      parts.push(part);
      bytes += part.length;
      if (bytes > MAX_PIECE_BYTES) throw new UnusableError("The speech lasts over a minute.");
    }
    this.#stop.signal.throwIfAborted();
    const audio = trimmed(Buffer.concat(parts));
    if (audio.length === 0) throw new UnusableError("The speech is silent.");
    return audio;
  }

  #keep(piece: Piece, audio: Uint8Array): void {
    const words = spokenWords(piece);
    this.#audio.set(keyOf(piece.locale, words), audio);
    this.#bytes += audio.length;
    this.#mostWords = Math.max(this.#mostWords, words.length);
  }

  #pause(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const end = (): void => {
        cancel();
        this.#stop.signal.removeEventListener("abort", end);
        resolve();
      };
      const cancel = this.#clock.after(ms, end);
      this.#stop.signal.addEventListener("abort", end);
    });
  }
}
