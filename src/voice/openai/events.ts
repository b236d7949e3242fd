import { z } from "zod";
import { base64Of, bytesOf, isBase64 } from "../../audio/sound.ts";

const side = z.object({ format: z.object({ type: z.string().optional() }).optional() });
const input = side.extend({
  turn_detection: z
    .object({ silence_duration_ms: z.number().nullish(), create_response: z.boolean().nullish() })
    .nullish(),
  transcription: z
    .object({ language: z.string().nullish(), languages: z.array(z.string()).nullish() })
    .nullish(),
});
const problem = z.object({
  type: z.string().nullish(),
  code: z.string().nullish(),
  message: z.string().nullish(),
  param: z.string().nullish(),
  event_id: z.string().nullish(),
});

const outputItem = z.object({
  id: z.string().optional(),
  type: z.string(),
  status: z.string().optional(),
  call_id: z.string().optional(),
  name: z.string().optional(),
  arguments: z.string().optional(),
});

/** Only the events and fields that a call needs, so that whatever else the service adds is harmless. */
const serverEvent = z.discriminatedUnion("type", [
  z.object({ type: z.literal("error"), error: problem }),
  z.object({
    type: z.literal("session.updated"),
    session: z.object({
      instructions: z.string().nullish(),
      tools: z.unknown().optional(),
      audio: z.object({ input: input.optional(), output: side.optional() }).optional(),
    }),
  }),
  z.object({
    type: z.literal("input_audio_buffer.speech_started"),
    item_id: z.string(),
    audio_start_ms: z.number(),
  }),
  z.object({ type: z.literal("input_audio_buffer.speech_stopped"), audio_end_ms: z.number() }),
  z.object({ type: z.literal("session.created"), session: z.object({ expires_at: z.number().nullish() }) }),
  z.object({ type: z.literal("conversation.item.added"), item: z.object({ id: z.string() }) }),
  z.object({ type: z.literal("conversation.item.input_audio_transcription.failed"), item_id: z.string() }),
  z.object({ type: z.literal("input_audio_buffer.committed") }),
  z.object({
    type: z.literal("conversation.item.input_audio_transcription.completed"),
    item_id: z.string(),
    transcript: z.string(),
    usage: z.unknown().optional(),
  }),
  z.object({
    type: z.literal("response.created"),
    response: z.object({ id: z.string(), metadata: z.object({ request: z.unknown().optional() }).nullish() }),
  }),
  z.object({
    type: z.literal("response.output_audio.delta"),
    response_id: z.string(),
    item_id: z.string(),
    delta: z.string().transform((text) => (isBase64(text) ? text : base64Of(bytesOf(text)))),
  }),
  z.object({
    type: z.literal("response.output_audio_transcript.done"),
    response_id: z.string(),
    item_id: z.string(),
    transcript: z.string(),
  }),
  z.object({ type: z.literal("response.function_call_arguments.delta"), response_id: z.string() }),
  z.object({
    type: z.literal("response.done"),
    response: z.object({
      id: z.string(),
      status: z.string().optional(),
      status_details: z.object({ error: problem.nullish() }).nullish(),
      output: z.array(outputItem).default([]),
      usage: z.unknown().optional(),
    }),
  }),
]);

const NEEDED = new Set<unknown>(serverEvent.options.map((option) => option.shape.type.value));

const compiled = z.compile(serverEvent);

export type ServerEvent = z.infer<typeof serverEvent>;
export type AudioEvent = Extract<ServerEvent, { type: "response.output_audio.delta" }>;
export type Problem = z.infer<typeof problem>;

/** Audio as the service's documents lay it out. Most events are this, and are not worth parsing. */
const USUAL_AUDIO =
  /^\{"type":"response\.output_audio\.delta","event_id":"\w+","response_id":"(\w+)","item_id":"(\w+)","output_index":\d,"content_index":\d,"delta":"([^"]*)"(?:,"obfuscation":"\w*")?\}$/;
const LEADING_TYPE = /^\{"type":"([\w.]+)"/;

/** Gives nothing for an event that a call has no use for. Throws if one that it needs is malformed. */
export function parseServerEvent(text: string): ServerEvent | undefined {
  const usual = USUAL_AUDIO.exec(text);
  if (usual?.[1] && usual[2] && usual[3] && isBase64(usual[3]))
    return { type: "response.output_audio.delta", response_id: usual[1], item_id: usual[2], delta: usual[3] };
  const leading = LEADING_TYPE.exec(text)?.[1];
  if (leading && !NEEDED.has(leading)) return undefined;
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    // The parser's own message quotes the text, which may be the caller's words.
    throw new Error("OpenAI sent an event that is not JSON.");
  }
  const type: unknown = Object(json).type;
  if (!NEEDED.has(type)) return undefined;
  const parsed = compiled.safeParse(json);
  if (!parsed.success) throw new Error(`OpenAI sent a malformed ${type} event.`);
  return parsed.data;
}

/** For the log. What a message quotes is left out, as it may be the caller's words. */
export function describe(problem: Problem | null | undefined): string {
  const message = problem?.message?.replace(/(?<!\w)['"`].*['"`]/s, "[value]");
  return [problem?.code, problem?.param, message].filter(Boolean).join(": ") || "no reason given";
}
