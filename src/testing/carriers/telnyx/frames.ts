import { randomUUID } from "node:crypto";
import { alawToMulaw, BYTES_PER_MS } from "../../../audio/g711.ts";
import type { Clock } from "../../../host/clock.ts";
import { type Dialect, frameReader, type ServerFrame, type StreamIdentity, type Track } from "../dialect.ts";
import { SIGNATURE_HEADER, type TelnyxAccount } from "./account.ts";

export interface StreamParams {
  stream_url?: string;
  stream_auth_token?: string;
  stream_track?: "inbound_track" | "outbound_track" | "both_tracks";
  stream_codec?: string;
  stream_bidirectional_mode?: string;
  stream_bidirectional_codec?: string;
  stream_bidirectional_sampling_rate?: number;
  stream_bidirectional_target_legs?: string;
  custom_parameters?: { name?: string; value?: string }[];
}

interface StreamSetup {
  account: TelnyxAccount;
  clock: Clock;
  params: StreamParams;
  /** The fields of `start` that describe the call. */
  call: object;
  inboundCodec: string | undefined;
}

const TRACKS: Record<NonNullable<StreamParams["stream_track"]>, Track[]> = {
  inbound_track: ["inbound"],
  outbound_track: ["outbound"],
  both_tracks: ["inbound", "outbound"],
};
const ERRORS = {
  frame: { code: 100003, title: "malformed_frame" },
  audio: { code: 100004, title: "invalid_media" },
};
const readFrame = frameReader({});

function whyUnheard(params: StreamParams, ms: number): string | undefined {
  const {
    stream_bidirectional_mode: mode = "mp3",
    stream_bidirectional_target_legs: legs = "opposite",
    stream_bidirectional_codec: codec = "PCMU",
    stream_bidirectional_sampling_rate: rate = 8000,
  } = params;
  if (mode !== "rtp") return `stream_bidirectional_mode is ${mode}, and raw audio needs rtp`;
  if (legs === "opposite") return "stream_bidirectional_target_legs is opposite, so the caller hears nothing";
  if (!/^PCM[UA]$/.test(codec) || rate !== 8000)
    return `only G.711 at 8000 Hz is simulated, not ${codec} at ${rate}`;
  return ms < 20 || ms > 30_000 ? `a chunk must last from 20 ms to 30 s, not ${ms} ms` : undefined;
}

function read(params: StreamParams, text: string): ServerFrame {
  const frame = readFrame(text);
  if (frame.event !== "media") return frame;
  const detail = whyUnheard(params, frame.audio.length / BYTES_PER_MS);
  if (detail) return { event: "fault", kind: "frame", detail };
  return params.stream_bidirectional_codec === "PCMA" ? { ...frame, audio: alawToMulaw(frame.audio) } : frame;
}

export function telnyxDialect(setup: StreamSetup, identity: StreamIdentity): Dialect {
  const { account, clock, params } = setup;
  const { callId: call_control_id, url, token, parameters } = identity;
  const codec = setup.inboundCodec ?? params.stream_codec?.replace("default", "PCMU") ?? "PCMU";
  const stream_id = randomUUID();
  let sequence = 0;
  const frame = (event: string, body: object): object => ({
    event,
    sequence_number: String(++sequence),
    [event]: body,
    stream_id,
  });
  return {
    headers: {
      ...account.signedHeaders(url, clock.now()),
      ...(token === undefined ? {} : { "x-telnyx-streaming-auth-token": token }),
    },
    signatureHeader: SIGNATURE_HEADER,
    codec,
    tracks: TRACKS[params.stream_track ?? "inbound_track"],
    opening: () => [
      { event: "connected", version: "1.0.0" },
      frame("start", {
        ...setup.call,
        call_control_id,
        ...(Object.keys(parameters).length > 0 ? { custom_parameters: parameters } : {}),
        media_format: { encoding: codec, sample_rate: 8000, channels: 1 },
      }),
    ],
    // Real timestamps are reported to count RTP ticks, so a server must not rely on milliseconds.
    media: (track, chunk, ms, payload) =>
      frame("media", { track, chunk: String(chunk), timestamp: String(ms * BYTES_PER_MS), payload }),
    mark: (name) => frame("mark", { name }),
    dtmf: (digit) => ({ ...frame("dtmf", { digit }), occurred_at: new Date(clock.now()).toISOString() }),
    stop: () => frame("stop", { call_control_id }),
    error: (kind, detail) => ({ event: "error", payload: { ...ERRORS[kind], detail }, stream_id }),
    read: (text) => read(params, text),
  };
}
