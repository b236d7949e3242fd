import tokenizer from "llama-tokenizer-js";
import { END_TOKEN, type Prefix } from "./moonshine.ts";

export interface Transcript {
  text: string;
  /** The log-probability of the whole text. */
  score: number;
  /** The geometric mean probability of its tokens, leaving out punctuation. */
  confidence: number;
  /** Whether the network looped or ran on, and was stopped. */
  cutOff: boolean;
}

const TOKENS_A_SECOND = 8;
const SPARE_TOKENS = 8;
const LONGEST_LOOP = 12;

/** How many tokens at the end only repeat what came before, once there are too many for speech. */
export function loopLength(tokens: readonly number[]): number {
  for (let period = 1; period <= LONGEST_LOOP; period++) {
    // People do say "zero" six times, which can take three tokens each.
    const repeated = period * (period <= 3 ? 8 : 3);
    const from = tokens.length - repeated;
    if (from < period) continue;
    if (tokens.slice(from).every((token, i) => token === tokens[from + i - period])) return repeated;
  }
  return 0;
}

function likeliestToken(next: Float32Array, from: number): number {
  let best = from;
  for (let token = from; token < tokenizer.vocabById.length; token++) {
    if ((next[token] as number) > (next[best] as number)) best = token;
  }
  return best;
}

/** Writes down whatever was said, taking the likeliest token at each step. */
export async function transcribe(start: Prefix, seconds: number): Promise<Transcript> {
  const tokens: number[] = [];
  const wordScores: number[] = [];
  let score = 0;
  const finish = (cutOff: boolean): Transcript => {
    const total = wordScores.reduce((sum, wordScore) => sum + wordScore, 0);
    const confidence = wordScores.length === 0 ? 0 : Math.exp(total / wordScores.length);
    return { text: tokenizer.decode(tokens, false, false).trim(), score, confidence, cutOff };
  };
  for (let prefix = start; tokens.length < SPARE_TOKENS + seconds * TOKENS_A_SECOND; ) {
    // Allowed to, the network ends at once on much short speech.
    const token = likeliestToken(prefix.next, tokens.length === 0 ? END_TOKEN + 1 : END_TOKEN);
    const tokenScore = prefix.next[token] ?? -Infinity;
    score += tokenScore;
    if (token === END_TOKEN) return finish(false);
    tokens.push(token);
    if (/[a-z\d]/i.test(tokenizer.vocabById[token] ?? "")) wordScores.push(tokenScore);
    const looped = loopLength(tokens);
    if (looped > 0) {
      tokens.length -= looped;
      break;
    }
    prefix = await prefix.extend(token);
  }
  return finish(true);
}
