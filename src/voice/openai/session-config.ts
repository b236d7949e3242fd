import type {
  AudioTranscription,
  ConversationItem,
  RealtimeAudioConfigInput,
  RealtimeFunctionTool,
  RealtimeSessionCreateRequest,
} from "openai/resources/realtime/realtime";
import type { Briefing, Message } from "../../call/voice-model.ts";
import type { Locale } from "../../core/language.ts";
import type { View } from "../../core/view.ts";
import { pauseOf } from "../pause.ts";

export interface OpenAiSettings {
  apiKey: string;
  baseUrl: string;
  realtimeUrl: string;
  realtimeModel: string;
  transcriptionModel: string;
  speechModel: string;
  voice: string;
  /** Voice detection may start the reply to a turn. */
  earlyReplies: boolean;
}

/** What a view changes about how the caller is heard. */
export interface Listening {
  pauseMs: number;
  /** The language that the transcriber is told to expect. */
  hint: Locale | undefined;
  /** Voice detection starts the reply to each turn. */
  early: boolean;
}

/** What a view changes about how the model replies. A session and a single response take it alike. */
export interface Swap {
  instructions: string;
  tools: RealtimeFunctionTool[];
}

export const PREFIX_PADDING_MS = 300;
const USUAL_PAUSE_MS = 600;
const TAKES_LANGUAGE_LIST = /^gpt(-live)?-transcribe/;

/** Omitted settings persist, so a swap sends these alone. */
export function swapConfig({ instructions, tools }: Briefing): Swap {
  return { instructions, tools: tools.map((tool) => ({ type: "function", ...tool })) };
}

/** English goes unhinted, until there is another language's hint to replace. */
export function listeningFor(settings: OpenAiSettings, view: View, before: Listening | undefined): Listening {
  const { locale } = view.language;
  return {
    pauseMs: pauseOf(view, USUAL_PAUSE_MS),
    hint: locale !== "en" || before?.hint ? locale : undefined,
    // A murmur over words that must be heard gets no reply, and a cancelled one is paid for.
    early: settings.earlyReplies && !view.readBack,
  };
}

function transcriptionConfig(model: string, hint: Locale | undefined): AudioTranscription {
  if (!hint) return { model };
  return TAKES_LANGUAGE_LIST.test(model) ? { model, languages: [hint] } : { model, language: hint };
}

/** Always whole: a field left out of `turn_detection` may return to its default. */
export function inputConfig(
  settings: OpenAiSettings,
  { pauseMs, hint, early }: Listening,
): RealtimeAudioConfigInput {
  return {
    format: { type: "audio/pcmu" },
    transcription: transcriptionConfig(settings.transcriptionModel, hint),
    turn_detection: {
      type: "server_vad",
      prefix_padding_ms: PREFIX_PADDING_MS,
      silence_duration_ms: pauseMs,
      create_response: early,
      interrupt_response: false,
    },
  };
}

export function openingConfig(
  settings: OpenAiSettings,
  listening: Listening,
): Partial<RealtimeSessionCreateRequest> {
  return {
    output_modalities: ["audio"],
    tool_choice: "auto",
    tracing: null,
    audio: {
      input: inputConfig(settings, listening),
      output: { format: { type: "audio/pcmu" }, voice: settings.voice },
    },
  };
}

export function itemFor(message: Message): ConversationItem {
  switch (message.from) {
    case "tool":
      return {
        type: "function_call_output",
        call_id: message.callId,
        output: JSON.stringify(message.output),
      };
    case "agent":
      return { type: "message", role: "assistant", content: [{ type: "output_text", text: message.text }] };
    case "caller":
      return { type: "message", role: "user", content: [{ type: "input_text", text: message.text }] };
    case "keypad":
    case "system":
      return { type: "message", role: "system", content: [{ type: "input_text", text: message.text }] };
  }
}
