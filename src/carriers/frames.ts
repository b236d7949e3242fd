import { z } from "zod";
import { isBase64 } from "../audio/sound.ts";

/** The frames on which all three carriers agree. Each adds its own `start`. */
const frame = z.discriminatedUnion("event", [
  z.object({
    event: z.literal("media"),
    media: z.object({
      payload: z.string().refine(isBase64),
      chunk: z.coerce.number().int().nonnegative().optional(),
      track: z.string().optional(),
    }),
  }),
  z.object({ event: z.literal("mark"), mark: z.object({ name: z.string() }) }),
  z.object({ event: z.literal("dtmf"), dtmf: z.object({ digit: z.string().regex(/^[0-9*#A-D]$/) }) }),
  z.object({ event: z.literal("text"), text: z.string().trim().min(1).max(1_000) }),
  z.object({ event: z.literal("error"), payload: z.object({ code: z.unknown(), title: z.unknown() }) }),
  z.looseObject({ event: z.literal("start") }),
  z.object({ event: z.literal("stop") }),
]);

const compiled = z.compile(frame);
const KNOWN = new Set<unknown>(frame.options.map((option) => option.shape.event.value));

export type Frame = z.infer<typeof frame> | { event: "other" } | { event: "malformed"; fault: string };

/** Audio as Twilio's and Telnyx's documents lay it out. Nearly every frame is this, and is not worth parsing. */
const USUAL_MEDIA =
  /^\{"event":"media","sequence(?:N|_n)umber":"\d+","media":\{"track":"inbound","chunk":"(\d{1,15})","timestamp":"\d+","payload":"([^"]*)"\},"stream(?:Sid|_id)":"[\w-]*"\}$/;

/** A fault names the field, never its content, because it goes to the log. */
export function parseFrame(text: string): Frame {
  const usual = USUAL_MEDIA.exec(text);
  if (usual?.[2] && isBase64(usual[2]))
    return { event: "media", media: { payload: usual[2], chunk: Number(usual[1]), track: "inbound" } };
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    return { event: "malformed", fault: "not JSON" };
  }
  const event: unknown = Object(json).event;
  // `connected`, and whatever a carrier adds in future.
  if (typeof event === "string" && !KNOWN.has(event)) return { event: "other" };
  const parsed = compiled.safeParse(json);
  return (
    parsed.data ?? { event: "malformed", fault: `bad ${parsed.error?.issues[0]?.path.join(".") || "frame"}` }
  );
}
