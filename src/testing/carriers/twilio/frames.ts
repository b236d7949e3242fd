import { z } from "zod";
import { randomId } from "../../strict/encoding.ts";
import { type Dialect, frameReader, type StreamIdentity } from "../dialect.ts";
import { SIGNATURE_HEADER, type TwilioAccount } from "./account.ts";

const ENCODINGS: Record<string, string> = { PCMU: "audio/x-mulaw", PCMA: "audio/x-alaw" };

export function twilioDialect(account: TwilioAccount, identity: StreamIdentity, codec = "PCMU"): Dialect {
  const streamSid = randomId("MZ");
  const call = { accountSid: account.sid, callSid: identity.callId };
  let sequence = 0;
  const frame = (event: string, body: object): object => ({
    event,
    sequenceNumber: String(++sequence),
    [event]: body,
    streamSid,
  });
  return {
    headers: { [SIGNATURE_HEADER]: account.sign(identity.url) },
    signatureHeader: SIGNATURE_HEADER,
    codec,
    tracks: ["inbound"],
    opening: () => [
      { event: "connected", protocol: "Call", version: "1.0.0" },
      frame("start", {
        ...call,
        streamSid,
        tracks: ["inbound"],
        customParameters: identity.parameters,
        mediaFormat: { encoding: ENCODINGS[codec] ?? codec, sampleRate: 8000, channels: 1 },
      }),
    ],
    media: (track, chunk, ms, payload) =>
      frame("media", { track, chunk: String(chunk), timestamp: String(ms), payload }),
    mark: (name) => frame("mark", { name }),
    dtmf: (digit) => frame("dtmf", { track: "inbound_track", digit }),
    stop: () => frame("stop", call),
    read: frameReader({ streamSid: z.literal(streamSid) }),
  };
}
