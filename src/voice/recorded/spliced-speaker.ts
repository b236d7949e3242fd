import { BYTES_PER_MS, MULAW_SILENCE } from "../../audio/g711.ts";
import type { Speaker } from "../../call/voice-model.ts";
import type { Locale } from "../../core/language.ts";
import { keyOf, spokenWords, type Word } from "./pieces.ts";
import type { Recordings } from "./recordings.ts";

type Recorded = Pick<Recordings, "get" | "mostWords">;

interface Stretch {
  words: Word[];
  /** Undefined when there is no recording. */
  audio: Uint8Array | undefined;
}

/** The best way from one word to the end of the text. */
interface Way {
  cost: number;
  length: number;
  audio?: Uint8Array;
}

/** Leaves the fewest words unrecorded, with the fewest joins. Taking the longest piece first could strand a word. */
function stretchesOf(words: Word[], locale: Locale, recorded: Recorded): Stretch[] {
  const ways = new Map<number, Way>();
  const costFrom = (at: number): number => ways.get(at)?.cost ?? 0;
  for (let at = words.length - 1; at >= 0; at--) {
    let best: Way = { cost: costFrom(at + 1) + words.length + 1, length: 1 };
    for (let length = 1; length <= Math.min(recorded.mostWords, words.length - at); length++) {
      const audio = recorded.get(keyOf(locale, words.slice(at, at + length)));
      const cost = costFrom(at + length) + 1;
      if (audio && cost <= best.cost) best = { cost, length, audio };
    }
    ways.set(at, best);
  }
  const stretches: Stretch[] = [];
  for (let at = 0, way = ways.get(0); way; at += way.length, way = ways.get(at)) {
    const last = stretches.at(-1);
    const own = words.slice(at, at + way.length);
    if (last && !last.audio && !way.audio) last.words.push(...own);
    else stretches.push({ words: own, audio: way.audio });
  }
  return stretches;
}

function gapAfter({ words }: Stretch): Uint8Array {
  const after = words.at(-1)?.after ?? "";
  const ms = /[.?!]/.test(after) ? 360 : /[,;:]/.test(after) ? 200 : 60;
  return new Uint8Array(ms * BYTES_PER_MS).fill(MULAW_SILENCE);
}

/**
 * Puts a text together from recordings. `rest` says the words that have none.
 *
 * @example splicedSpeaker(recordings, local).speak("Su cita es el 5 de enero.", signal, { locale: "es" })
 */
export function splicedSpeaker(recorded: Recorded, rest: Speaker): Speaker {
  return {
    async *speak(text, signal, manner = {}) {
      const { locale = "en" } = manner;
      const stretches = stretchesOf(spokenWords({ locale, text }), locale, recorded);
      if (!stretches.some(({ audio }) => audio)) return yield* rest.speak(text, signal, manner);
      const parts: Uint8Array[] = [];
      for (const stretch of stretches) {
        if (signal.aborted) return;
        const words = stretch.words
          .map(({ word, after }) => word + after)
          .join("")
          .trim();
        parts.push(
          ...(stretch.audio ? [stretch.audio] : await Array.fromAsync(rest.speak(words, signal, manner))),
        );
        parts.push(gapAfter(stretch));
      }
      // All at once, so that the line does not run dry while a name is synthesised.
      yield Buffer.concat(parts);
    },
  };
}
