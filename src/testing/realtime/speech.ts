import type { ServerResponse } from "node:http";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { setImmediate } from "node:timers/promises";
import { fromJson } from "../strict/encoding.ts";
import { type HttpRequest, mediaType, sendJson } from "../strict/loopback-server.ts";
import { VendorSchemas } from "../strict/schemas.ts";
import { checkRange, invalid, Rejection } from "./rejection.ts";
import { VOICES } from "./session-config.ts";
import { speakingMs, tone, voiced } from "./sound.ts";
import type { RealtimeFaults, SpeechRequest, Voice } from "./types.ts";

const schemas = new VendorSchemas("openai-speech");
const SPEECH_VOICES = [...VOICES, "fable", "nova", "onyx"];
const INPUT_LIMIT = 4_096;

export function parseSpeechRequest({ headers, text }: HttpRequest): SpeechRequest {
  const body = mediaType(headers) === "application/json" ? fromJson(text) : undefined;
  if (body === undefined) throw new Rejection("invalid_json", "The body must be application/json.");
  const fault = schemas.check("SpeechCreateParams", body);
  if (fault) throw new Rejection(fault.code, fault.message, fault.param);
  const request = body as SpeechRequest;
  const { model, voice, input, speed, response_format = "mp3", stream_format = "audio" } = request;
  if (schemas.check("SpeechModel", model))
    throw new Rejection("model_not_found", `There is no model ${model}.`);
  if (typeof voice === "string" && !SPEECH_VOICES.includes(voice))
    invalid("voice", `there is no voice ${voice}`);
  if (!input.trim() || input.length > INPUT_LIMIT)
    invalid("input", `expected 1 to ${INPUT_LIMIT} characters`);
  checkRange("speed", speed, 0.25, 4);
  if (response_format !== "pcm") invalid("response_format", `only pcm is emulated, not ${response_format}`);
  if (stream_format !== "audio") invalid("stream_format", "only audio is emulated");
  return request;
}

// Odd sizes split samples across chunks, as a network does.
async function* inOddChunks(audio: Uint8Array, cut: boolean): AsyncGenerator<Uint8Array> {
  for (let at = 0, size = 1_001; at < audio.length; at += size, size += 502) {
    yield audio.subarray(at, at + size);
    await setImmediate();
    if (cut && at + size >= audio.length / 2) throw new Error("The audio was cut off.");
  }
}

export async function sendSpeech(
  { input, speed = 1 }: SpeechRequest,
  fault: RealtimeFaults["speech"],
  voice: Voice | undefined,
  response: ServerResponse,
): Promise<void> {
  if (fault === "hang") return;
  if (typeof fault === "number") {
    const error = { type: "server_error", code: null, param: null, message: "Speech could not be made." };
    return sendJson(response, fault, { error });
  }
  const format = { type: "audio/pcm" } as const;
  const audio = voice ? voiced(format, voice, input) : tone(format, speakingMs(input) / speed);
  response.writeHead(200, { "content-type": "audio/pcm" });
  // Either end may cut the stream short, and neither breaks a rule by it.
  await pipeline(Readable.from(inOddChunks(audio, fault === "cut")), response).catch(() => {});
}
