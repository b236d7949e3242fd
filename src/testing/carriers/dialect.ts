import { z } from "zod";
import { fromBase64, fromJson } from "../strict/encoding.ts";

export type Track = "inbound" | "outbound";

export type ServerFrame =
  | { event: "media"; audio: Uint8Array }
  | { event: "mark"; name: string }
  | { event: "clear" }
  | { event: "fault"; kind: "frame" | "audio"; detail: string };

/** What a stream says about itself when it opens. */
export interface StreamIdentity {
  callId: string;
  url: string;
  parameters: Record<string, string>;
  /** A token that travels in a header rather than in the parameters. */
  token?: string | undefined;
}

/** One vendor's frames, for one socket. */
export interface Dialect {
  readonly headers: Record<string, string>;
  readonly signatureHeader: string;
  readonly codec: string;
  readonly tracks: Track[];
  opening(): object[];
  media(track: Track, chunk: number, ms: number, payload: string): object;
  mark(name: string): object;
  dtmf(digit: string): object;
  stop(): object;
  /** The vendor's answer to a bad frame, if it gives one. */
  error?(kind: "frame" | "audio", detail: string): object;
  read(text: string): ServerFrame;
}

/** Both vendors take the same three frames, and differ in the fields that every frame must carry. */
export function frameReader(envelope: Record<string, z.ZodType>): (text: string) => ServerFrame {
  const media = z.strictObject({ payload: z.string().min(1) });
  const mark = z.strictObject({ name: z.string().min(1) });
  const schema = z.discriminatedUnion("event", [
    z.strictObject({ ...envelope, event: z.literal("media"), media }),
    z.strictObject({ ...envelope, event: z.literal("mark"), mark }),
    z.strictObject({ ...envelope, event: z.literal("clear") }),
  ]);
  return (text) => {
    const { data, error } = schema.safeParse(fromJson(text));
    if (!data) {
      const issues = error.issues.map(({ path, message }) => `${path.join(".") || "frame"}: ${message}`);
      return { event: "fault", kind: "frame", detail: `${issues.join("; ")} in ${text.slice(0, 80)}` };
    }
    if (data.event === "clear") return { event: "clear" };
    if (data.event === "mark") return { event: "mark", name: data.mark.name };
    const audio = fromBase64(data.media.payload);
    if (!audio) return { event: "fault", kind: "audio", detail: "the payload is not valid base64" };
    if (/^RIFF.{4}WAVE/s.test(audio.toString("latin1", 0, 12))) {
      return { event: "fault", kind: "frame", detail: "the payload has a WAV header" };
    }
    return { event: "media", audio };
  };
}
