import type { Manner, Speaker } from "../call/voice-model.ts";
import { messageOf } from "../core/errors.ts";
import type { Clock } from "../host/clock.ts";
import { withDeadline } from "../host/deadline.ts";
import type { Log } from "../host/log.ts";
import { Recent } from "../host/recent.ts";

const REST_MS = 30_000;
export const URGENT_MS = 300;
const CACHED_TEXTS = 128;
// Twenty seconds, so that the whole cache stays near 20 MB.
const MAX_CACHED_BYTES = 160_000;

/** Remembers the audio of recent texts. One that was cut short is not kept. */
export function cached(speaker: Speaker): Speaker {
  const cache = new Recent<string, Uint8Array>(CACHED_TEXTS);
  return {
    async *speak(text, signal, { locale = "en" } = {}) {
      const key = `${locale} ${text}`;
      const known = cache.get(key);
      if (known) {
        cache.set(key, known);
        yield known;
        return;
      }
      const parts: Uint8Array[] = [];
      for await (const audio of speaker.speak(text, signal, { locale })) {
        parts.push(audio);
        yield audio;
      }
      const whole = Buffer.concat(parts);
      if (!signal.aborted && whole.length <= MAX_CACHED_BYTES) cache.set(key, whole);
    },
  };
}

/** All of `speaker`'s audio, or nothing if that takes too long. It goes on then, so that a cache gets it. */
function soon(
  speaker: Speaker,
  text: string,
  manner: Manner,
  clock: Clock,
): Promise<Uint8Array[] | undefined> {
  const whole = Array.fromAsync(speaker.speak(text, new AbortController().signal, manner));
  return withDeadline(clock, URGENT_MS, "The speaker", whole).catch(() => undefined);
}

/** If `first` fails, even halfway, `second` says the whole text, and all texts for a while after. */
export function withFallback(first: Speaker, second: Speaker, clock: Clock, log: Log): Speaker {
  let retryAt = 0;
  return {
    async *speak(text, signal, manner = {}) {
      if (clock.now() < retryAt) return yield* second.speak(text, signal, manner);
      if (manner.urgent) {
        // Both at once, as the local voice takes time too.
        const spare = Array.fromAsync(second.speak(text, signal, manner)).catch(() => []);
        return yield* (await soon(first, text, manner, clock)) ?? (await spare);
      }
      try {
        yield* first.speak(text, signal, manner);
      } catch (error) {
        if (signal.aborted) return;
        retryAt = clock.now() + REST_MS;
        (manner.log ?? log).error(
          { error: messageOf(error) },
          "The speaker failed, so the local voice speaks instead.",
        );
        yield* second.speak(text, signal, manner);
      }
    },
  };
}
