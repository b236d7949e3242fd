export const LOG_LIMIT = 10_000;

/** Appends to a log, forgetting its oldest entry when it is full. */
export function keep<T>(log: T[], entry: T, limit: number = LOG_LIMIT): void {
  if (log.push(entry) > limit) log.shift();
}

/** The most recent audio, up to a number of bytes. */
export class Tape {
  readonly #chunks: Uint8Array[] = [];
  readonly #limit: number;
  #length = 0;

  constructor(limit: number) {
    this.#limit = limit;
  }

  append(chunk: Uint8Array): void {
    if (chunk.length === 0) return;
    this.#chunks.push(chunk);
    this.#length += chunk.length;
    while (this.#length - (this.#chunks[0]?.length ?? 0) >= this.#limit) {
      this.#length -= this.#chunks.shift()?.length ?? 0;
    }
  }

  read(): Uint8Array {
    return new Uint8Array(Buffer.concat(this.#chunks).subarray(-this.#limit));
  }
}
