import { Ajv } from "ajv";
import { isRecord } from "../strict/encoding.ts";
import { checkCount, checkRange, invalid, Rejection } from "./rejection.ts";
import type { EmulatedTool, SessionConfig, TurnDetection } from "./types.ts";

export const VOICES: string[] = "alloy ash ballad cedar coral echo marin sage shimmer verse".split(" ");

const TRANSCRIBERS =
  /^(whisper-1|gpt-realtime-whisper|gpt(-live|-4o|-4o-mini)?-transcribe(-diarize|-[\d-]+)?)$/;
const PROMPT_TOKEN_LIMIT = 16_384;
const TURN_TAKING = { create_response: true, interrupt_response: true };
const SERVER_VAD: TurnDetection = {
  type: "server_vad",
  threshold: 0.5,
  prefix_padding_ms: 300,
  silence_duration_ms: 500,
  ...TURN_TAKING,
};
const SEMANTIC_VAD: TurnDetection = { type: "semantic_vad", eagerness: "auto", ...TURN_TAKING };
const SECTIONS = new Set(["audio", "input", "output"]);

let metaSchema: Ajv | undefined;

export function tokensIn(text: string): number {
  return Math.ceil(text.length / 4);
}

export function defaultConfig(model: string): SessionConfig {
  const format = { type: "audio/pcm", rate: 24000 } as const;
  return {
    type: "realtime",
    model,
    instructions: "",
    tools: [],
    tool_choice: "auto",
    output_modalities: ["audio"],
    max_output_tokens: "inf",
    truncation: "auto",
    tracing: null,
    audio: {
      input: { format, turn_detection: SERVER_VAD, transcription: null },
      output: { format, voice: "alloy", speed: 1 },
    },
  };
}

// Only the sections merge. A setting that is an object is replaced whole, and what it omits returns to its default.
function merge(base: object, patch: object): object {
  const merged: Record<string, unknown> = { ...base };
  for (const [key, value] of Object.entries(patch)) {
    const old = merged[key];
    if (SECTIONS.has(key) && isRecord(old)) merged[key] = merge(old, value);
    else if (key === "turn_detection" && value) {
      merged[key] = { ...(value.type === "server_vad" ? SERVER_VAD : SEMANTIC_VAD), ...value };
    } else merged[key] = value;
  }
  return merged;
}

function checkTools(path: string, tools: EmulatedTool[]): void {
  for (const [index, { type, name, parameters }] of tools.entries()) {
    const at = `${path}.tools[${index}]`;
    if (type !== "function") invalid(`${at}.type`, "expected 'function'");
    if (!/^[\w-]{1,64}$/.test(name ?? "")) invalid(`${at}.name`, "expected 1 to 64 letters, digits, _ or -");
    if (tools.findIndex((tool) => tool.name === name) < index)
      invalid(`${at}.name`, `${name} is declared twice`);
    if (parameters === undefined) continue;
    if (parameters?.type !== "object") invalid(`${at}.parameters`, "expected a schema of type 'object'");
    const banned = ["anyOf", "oneOf", "allOf", "enum", "not"].find((keyword) => keyword in parameters);
    if (banned) invalid(`${at}.parameters`, `${banned} is not allowed at the top level`);
    metaSchema ??= new Ajv({ strict: false });
    if (!metaSchema.validateSchema({ ...parameters, $schema: undefined })) {
      invalid(`${at}.parameters`, metaSchema.errorsText());
    }
  }
}

function checkAudio(path: string, { input, output }: SessionConfig["audio"]): void {
  for (const [side, { format }] of Object.entries({ input, output })) {
    if (!format.type) invalid(`${path}.${side}.format.type`, "it is required");
  }
  if (typeof output.voice === "string" && !VOICES.includes(output.voice)) {
    invalid(`${path}.output.voice`, `expected one of ${VOICES.join(", ")}`);
  }
  checkRange(`${path}.output.speed`, output.speed, 0.25, 1.5);
  if (input.transcription && !TRANSCRIBERS.test(input.transcription.model ?? "")) {
    invalid(`${path}.input.transcription.model`, "expected a transcription model");
  }
  if (input.transcription?.language !== undefined) {
    const at = `${path}.input.transcription.language`;
    if (input.transcription.languages !== undefined) invalid(at, "send language or languages, not both");
    if (/^gpt(-live)?-transcribe/.test(input.transcription.model ?? ""))
      invalid(at, "this model takes languages");
  }
  const vad = input.turn_detection;
  checkRange(`${path}.input.turn_detection.threshold`, vad?.threshold, 0, 1);
  for (const field of ["prefix_padding_ms", "silence_duration_ms", "idle_timeout_ms"]) {
    checkCount(`${path}.input.turn_detection.${field}`, vad?.[field]);
  }
}

/** Applies a session update, or a response's overrides, once they have passed the schema. */
export function withSettings(
  path: "session" | "response",
  config: SessionConfig,
  patch: object,
  hasSpoken: boolean,
): SessionConfig {
  const next = merge(config, patch) as SessionConfig;
  if (next.type !== "realtime") invalid(`${path}.type`, "this is a realtime session");
  if (next.model !== config.model) invalid(`${path}.model`, "the model of a session cannot change");
  if (hasSpoken && JSON.stringify(next.audio.output.voice) !== JSON.stringify(config.audio.output.voice)) {
    throw new Rejection(
      "cannot_update_voice",
      "The voice cannot change once the session has produced audio.",
    );
  }
  if (next.output_modalities.length !== 1)
    invalid(`${path}.output_modalities`, "expected audio or text alone");
  checkCount(`${path}.max_output_tokens`, next.max_output_tokens, 1, 4096);
  checkAudio(`${path}.audio`, next.audio);
  if ("tools" in patch) checkTools(path, next.tools);
  const choice = next.tool_choice;
  if (isRecord(choice) && !next.tools.some(({ name }) => name === choice.name)) {
    invalid(`${path}.tool_choice`, "it names no declared tool");
  }
  for (const field of ["reasoning", "parallel_tool_calls"]) {
    if (field in patch && !next.model.startsWith("gpt-realtime-2"))
      invalid(`${path}.${field}`, "it needs a 2.x model");
  }
  if (tokensIn(next.instructions + JSON.stringify(next.tools)) > PROMPT_TOKEN_LIMIT) {
    invalid(`${path}.instructions`, `instructions and tools are over ${PROMPT_TOKEN_LIMIT} tokens`);
  }
  return next;
}
