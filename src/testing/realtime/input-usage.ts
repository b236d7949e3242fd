import { Recent } from "../../host/recent.ts";
import { LOG_LIMIT } from "../strict/bounded.ts";
import { tokensIn } from "./session-config.ts";
import type { EmulatedItem, SessionConfig } from "./types.ts";

const INPUT_TOKENS_PER_MS = 10 / 1000;

interface Tokens {
  text_tokens: number;
  audio_tokens: number;
}

export interface InputUsage {
  input_tokens: number;
  input_token_details: Tokens & { cached_tokens: number; cached_tokens_details: Tokens };
}

/** Rough counts of each response's input. What it shares with the one before, from the start on, is cached. */
export class InputCounter {
  readonly #spokenMs = new Recent<string, number>(LOG_LIMIT);
  #before: string[] = [];

  heard(itemId: string, ms: number): void {
    this.#spokenMs.set(itemId, ms);
  }

  count({ instructions, tools }: SessionConfig, items: EmulatedItem[]): InputUsage {
    const parts = [[instructions, tools], ...items].map((part) => JSON.stringify(part));
    const spokenMs = [undefined, ...items.map(({ id }) => this.#spokenMs.get(id))];
    const upTo = (end: number): Tokens => {
      const sum = { text_tokens: 0, audio_tokens: 0 };
      for (const [at, part] of parts.slice(0, end).entries()) {
        const ms = spokenMs[at];
        if (ms === undefined) sum.text_tokens += tokensIn(part);
        else sum.audio_tokens += Math.ceil(ms * INPUT_TOKENS_PER_MS);
      }
      return sum;
    };
    const changed = parts.findIndex((part, at) => part !== this.#before[at]);
    const [all, cached] = [upTo(parts.length), upTo(changed < 0 ? parts.length : changed)];
    this.#before = parts;
    return {
      input_tokens: all.text_tokens + all.audio_tokens,
      input_token_details: {
        ...all,
        cached_tokens: cached.text_tokens + cached.audio_tokens,
        cached_tokens_details: cached,
      },
    };
  }
}
