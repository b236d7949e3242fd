import type { Speaker, VoiceModel } from "../call/voice-model.ts";
import type { Clock } from "../host/clock.ts";
import type { Log } from "../host/log.ts";
import { localModel, localSpeaker } from "../voice/local/local-model.ts";
import type { LocalSpeech } from "../voice/local/speech/local-speech.ts";
import { realtimeModel } from "../voice/openai/realtime-model.ts";
import { openAiSpeaker } from "../voice/openai/speaker.ts";
import { cached, withFallback } from "../voice/speakers.ts";
import type { Settings } from "./settings.ts";

/** The voices that the settings ask for, each with the local one behind it. */
export function chooseVoices(
  { openai, voiceModel, speaker: chosen }: Settings,
  speech: LocalSpeech,
  clock: Clock,
  log: Log,
): { models: VoiceModel[]; speaker: Speaker } {
  const local = cached(localSpeaker(speech));
  const speaker =
    openai && chosen === "openai"
      ? withFallback(cached(openAiSpeaker(openai, clock)), local, clock, log)
      : local;
  const first = openai && voiceModel === "openai" ? [realtimeModel(openai, clock, log)] : [];
  return { models: [...first, localModel(speech, speaker, log)], speaker };
}
