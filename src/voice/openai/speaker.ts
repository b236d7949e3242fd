import { encodeMulaw, PHONE_RATE } from "../../audio/g711.ts";
import { Resampler } from "../../audio/resample.ts";
import type { Speaker } from "../../call/voice-model.ts";
import { BUILT_IN, type Locale } from "../../core/language.ts";
import type { Clock } from "../../host/clock.ts";
import { withDeadline } from "../../host/deadline.ts";
import { request } from "../../host/http.ts";
import type { OpenAiSettings } from "./session-config.ts";

const PCM_RATE = 24_000;
const STALL_LIMIT_MS = 5_000;

const NEWER_VOICES = ["ballad", "cedar", "marin", "verse"];

/** The Realtime model's own voice, where the speech model offers it. */
function voiceFor({ speechModel, voice }: OpenAiSettings): string {
  return speechModel.startsWith("tts-1") && NEWER_VOICES.includes(voice) ? "alloy" : voice;
}

/** All that decides how a text sounds. Another provider's voice may have the same name. */
export function voiceIdentity(settings: OpenAiSettings): string {
  return [new URL(settings.baseUrl).hostname, settings.speechModel, voiceFor(settings)].join(" ");
}

/** A short text, such as "once" or "10:30", does not show its language. The `tts-1` models take no instructions. */
function instructionsFor({ speechModel }: OpenAiSettings, locale: Locale): string | undefined {
  return locale === "en" || speechModel.startsWith("tts-1")
    ? undefined
    : `Speak in ${BUILT_IN[locale].name}.`;
}

/** OpenAI's speech endpoint, streamed. It offers no μ-law, so this is the one place that resamples its audio. */
export function openAiSpeaker(settings: OpenAiSettings, clock: Clock): Speaker {
  return {
    async *speak(text, signal, { locale = "en" } = {}) {
      const response = await request(clock, "OpenAI speech", `${settings.baseUrl}/audio/speech`, {
        method: "POST",
        headers: { authorization: `Bearer ${settings.apiKey}`, "content-type": "application/json" },
        body: JSON.stringify({
          model: settings.speechModel,
          voice: voiceFor(settings),
          input: text,
          instructions: instructionsFor(settings, locale),
          response_format: "pcm",
        }),
        signal,
      });
      const reader = (response.body ?? new ReadableStream<Uint8Array>()).getReader();
      const resampler = new Resampler(PCM_RATE, PHONE_RATE);
      let odd = Buffer.alloc(0);
      try {
        for (;;) {
          const { value } = await withDeadline(clock, STALL_LIMIT_MS, "OpenAI speech", reader.read());
          if (!value) break;
          const bytes = Buffer.concat([odd, value]);
          const samples = Float32Array.from(
            { length: bytes.length >> 1 },
            (_, at) => bytes.readInt16LE(at * 2) / 32768,
          );
          odd = bytes.subarray(samples.length * 2);
          yield encodeMulaw(resampler.push(samples));
        }
        yield encodeMulaw(resampler.flush());
      } finally {
        reader.cancel().catch(() => {});
      }
    },
  };
}
