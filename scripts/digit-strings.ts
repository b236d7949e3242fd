import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { BYTES_PER_MS, MULAW_SILENCE } from "../src/audio/g711.ts";
import { AudioFileError, wavToMulaw } from "../src/audio/wav.ts";

export interface Recording {
  digit: string;
  speaker: string;
  take: string;
  mulaw: Uint8Array;
}

export function silence(ms: number): Uint8Array {
  return new Uint8Array(ms * BYTES_PER_MS).fill(MULAW_SILENCE);
}

function readRecordings(folder: string, first: number, last: number): Recording[] {
  return readdirSync(folder)
    .sort()
    .flatMap((name) => {
      const [, digit, speaker, take] = /^(\d)_(.+)_(\d+)\.wav$/i.exec(name) ?? [];
      if (!digit || !speaker || !take || Number(take) < first || Number(take) > last) return [];
      try {
        return [{ digit, speaker, take, mulaw: wavToMulaw(readFileSync(join(folder, name))) }];
      } catch (error) {
        throw error instanceof AudioFileError ? new Error(`${name}: ${error.message}`) : error;
      }
    });
}

/** Splices a folder's recordings of single digits into strings. The seed decides every choice. */
export class DigitStrings {
  readonly recordings: Recording[];
  readonly #speakers: Recording[][];
  #state: number;

  /** `takes` is a range, such as "0-9". Left out, all are used. */
  constructor(folder: string, seed: number, takes?: string) {
    const [first = 0, last = Infinity] = takes?.split("-").map(Number) ?? [];
    this.#state = seed;
    this.recordings = readRecordings(folder, first, last);
    this.#speakers = [...Map.groupBy(this.recordings, ({ speaker }) => speaker).values()].filter(
      (own) => new Set(own.map(({ digit }) => digit)).size === 10,
    );
    if (this.#speakers.length === 0) {
      const where = takes ? `takes ${takes}` : folder;
      throw new Error(`No speaker has all ten digits in ${where}. Files are named DIGIT_SPEAKER_TAKE.wav.`);
    }
  }

  below(limit: number): number {
    this.#state = (Math.imul(this.#state, 1664525) + 1013904223) >>> 0;
    return Math.floor((this.#state / 2 ** 32) * limit);
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)] as T;
  }

  random(length: number): string {
    return Array.from({ length }, () => this.below(10)).join("");
  }

  /** It ends with the last word. One in five mixes speakers, one in four has no gaps, and half have no lead-in. */
  splice(
    digits: string,
    voice = this.below(5) === 0 ? this.recordings : this.pick(this.#speakers),
  ): Uint8Array {
    const gap = silence(this.below(4) === 0 ? 0 : this.below(601));
    const words = [...digits].flatMap((wanted) => [
      gap,
      this.pick(voice.filter(({ digit }) => digit === wanted)).mulaw,
    ]);
    return Buffer.concat([silence(this.pick([0, 400])), ...words.slice(1)]);
  }
}
