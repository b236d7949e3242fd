import { join } from "node:path";
import type { Speaker, VoiceModel } from "../call/voice-model.ts";
import type { Clock } from "../host/clock.ts";
import type { Log } from "../host/log.ts";
import { localModel, localSpeaker } from "../voice/local/local-model.ts";
import type { LocalSpeech } from "../voice/local/speech/local-speech.ts";
import { realtimeModel } from "../voice/openai/realtime-model.ts";
import { openAiSpeaker, voiceIdentity } from "../voice/openai/speaker.ts";
import { RecordingFolder } from "../voice/recorded/folder.ts";
import { Recordings } from "../voice/recorded/recordings.ts";
import { splicedSpeaker } from "../voice/recorded/spliced-speaker.ts";
import { cached, withFallback } from "../voice/speakers.ts";
import type { Settings } from "./settings.ts";

type VoiceSettings = Pick<Settings, "openai" | "voiceModel" | "speaker"> & { dataDir: string | undefined };

interface Speakers {
  speaker: Speaker;
  /** Empty until it is told what to record. */
  recordings?: Recordings;
}

function chooseSpeaker(settings: VoiceSettings, speech: LocalSpeech, clock: Clock, log: Log): Speakers {
  const { openai, dataDir } = settings;
  const local = cached(localSpeaker(speech));
  if (!openai || settings.speaker !== "openai") return { speaker: local };
  const remote = openAiSpeaker(openai, clock);
  const folder = dataDir
    ? new RecordingFolder(join(dataDir, "recordings"), voiceIdentity(openai), log)
    : undefined;
  const recordings = new Recordings(remote, folder, clock, log);
  return { speaker: withFallback(cached(remote), splicedSpeaker(recordings, local), clock, log), recordings };
}

/** The voices that the settings ask for, each with the local one behind it. */
export function chooseVoices(
  settings: VoiceSettings,
  speech: LocalSpeech,
  clock: Clock,
  log: Log,
): Speakers & { models: VoiceModel[] } {
  const { openai, voiceModel } = settings;
  const speakers = chooseSpeaker(settings, speech, clock, log);
  const first = openai && voiceModel === "openai" ? [realtimeModel(openai, clock, log)] : [];
  return { ...speakers, models: [...first, localModel(speech, speakers.speaker, log)] };
}
