import { type Context, Hono } from "hono";
import { z } from "zod";
import { type Carrier, type CarrierServices, socketUrl } from "../carrier.ts";
import { acceptStream, type Dialect } from "../media-stream.ts";
import { StreamTokens } from "../stream-token.ts";
import { type TwilioAccount, TwilioRest } from "./rest.ts";
import { signedByTwilio } from "./signature.ts";
import { connectStream, REJECT_BUSY, twiml } from "./twiml.ts";

const OVER = ["completed", "busy", "failed", "no-answer", "canceled"];

const startFrame = z.object({
  start: z.object({
    callSid: z.string(),
    streamSid: z.string(),
    customParameters: z.object({
      token: z.string(),
      from: z.string().default(""),
      to: z.string().default(""),
    }),
    mediaFormat: z.object({ encoding: z.string() }),
  }),
});

export function twilioCarrier(account: TwilioAccount, publicUrl: string, services: CarrierServices): Carrier {
  const { switchboard, clock, log } = services;
  const tokens = new StreamTokens("twilio", account.authToken, clock);
  const rest = new TwilioRest(account, clock);
  const streamUrl = socketUrl(publicUrl, "/twilio/stream");

  // Always against the public address: behind a proxy, the request's own URL is not the one that was signed.
  const signed = (c: Context, urls: string[], form = new URLSearchParams()): boolean => {
    const signature = c.req.header("x-twilio-signature") ?? "";
    if (urls.some((url) => signedByTwilio(account.authToken, signature, url, form))) return true;
    log.warn(
      { expectedUrl: urls[0] },
      "Refused a request with no valid Twilio signature. If Twilio sent it, check PUBLIC_URL and TWILIO_AUTH_TOKEN.",
    );
    return false;
  };

  const dialect: Dialect = {
    admit(frame) {
      const start = startFrame.safeParse(frame).data?.start;
      if (!start || !tokens.opens(start.customParameters.token, start.callSid)) return undefined;
      const { from, to } = start.customParameters;
      const { encoding } = start.mediaFormat;
      return {
        details: { carrier: "twilio", callId: start.callSid, from, to },
        codec: encoding === "audio/x-mulaw" ? "PCMU" : encoding === "audio/x-alaw" ? "PCMA" : encoding,
        envelope: { streamSid: start.streamSid },
      };
    },
    endCall: (callSid) => rest.hangUp(callSid),
  };

  const routes = new Hono()
    .post("/voice", async (c) => {
      const form = new URLSearchParams(await c.req.text());
      if (!signed(c, [`${publicUrl}/twilio/voice${new URL(c.req.url).search}`], form)) {
        return c.text("The Twilio signature is missing or wrong.\n", 403);
      }
      const callSid = form.get("CallSid");
      if (!callSid) return c.text("CallSid is missing.\n", 400);
      const answer = (verbs?: string): Response => c.body(twiml(verbs), 200, { "content-type": "text/xml" });
      if (OVER.includes(form.get("CallStatus") ?? "")) {
        switchboard.callerHungUp("twilio", callSid);
        return answer();
      }
      if (!switchboard.hasRoom) return answer(REJECT_BUSY);
      // Twilio's start frame names neither number, so they travel as parameters.
      const parameters = {
        token: tokens.issue(callSid),
        from: form.get("From") ?? "",
        to: form.get("To") ?? "",
      };
      return answer(connectStream(streamUrl, parameters));
    })
    .get("/stream", (c) =>
      signed(c, [streamUrl, `${streamUrl}/`])
        ? acceptStream(c, dialect, services)
        : c.text("The Twilio signature is missing or wrong.\n", 403),
    );
  return { name: "twilio", routes };
}
