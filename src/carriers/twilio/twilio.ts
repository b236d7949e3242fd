import { Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import type { RemoteControl } from "../../call/carrier.ts";
import { type Carrier, type CarrierServices, DRAINING, socketUrl, UNSERVED } from "../carrier.ts";
import type { Dialect } from "../dialect.ts";
import { Lines } from "../lines.ts";
import { acceptStream } from "../media-stream.ts";
import { StreamTokens } from "../stream-token.ts";
import { type Callback, Callbacks, type Reply, UNSIGNED, unansweredCause } from "./callbacks.ts";
import { twilioDialler, verdictOf } from "./dialler.ts";
import { overflowEnded, turnAway } from "./overflow.ts";
import { type TwilioAccount, TwilioRest } from "./rest.ts";
import { callOf, type StreamedCall, TwilioStreams } from "./streams.ts";
import { TwilioTransfers } from "./transfer.ts";
import { HANG_UP, REJECT, twiml } from "./twiml.ts";

export function twilioCarrier(account: TwilioAccount, publicUrl: string, services: CarrierServices): Carrier {
  const { switchboard, clock, log } = services;
  const rest = new TwilioRest(account, clock);
  const callbacks = new Callbacks(account.authToken, publicUrl, log);
  const tokens = new StreamTokens("twilio", account.authToken, clock);
  const streams = new TwilioStreams(socketUrl(publicUrl, "/twilio/stream"), tokens, callbacks);
  const transfers = new TwilioTransfers({ rest, callbacks, streams, log });
  const dialect: Dialect = {
    endCall: (callSid) => rest.hangUp(callSid),
    otherLeg: (transfer) => transfers.otherLeg(transfer),
    turnAway: (call, refusal) =>
      rest.redirect(call.details.callId, twiml(turnAway(call, refusal, callbacks))),
  };
  const lines = new Lines("twilio", dialect, services);

  function answer(call: StreamedCall): string {
    services.expectCall?.(call.details.callId);
    return streams.connect(call);
  }

  async function ended({ callSid, form, query }: Callback): Promise<undefined> {
    if (query.dial)
      await switchboard.unanswered(query.dial, unansweredCause(form.get("CallStatus")), callSid);
    await lines.callEnded(callSid);
  }

  async function incoming(callback: Callback): Promise<string | undefined> {
    if (callback.over) return ended(callback);
    if (switchboard.draining) throw new HTTPException(503, { message: DRAINING });
    const { details } = callOf(callback);
    if (!switchboard.serves(details.to)) {
      log.warn({ callId: details.callId }, UNSERVED);
      return REJECT;
    }
    if (switchboard.hasRoom) return answer({ details });
    return turnAway({ details }, switchboard.turnAway(details), callbacks);
  }

  async function resume(callback: Callback): Promise<string | undefined> {
    if (callback.over) return ended(callback);
    const serial = Number(callback.query.serial);
    const line = lines.get(callback.callSid);
    // Twilio has left the stream behind, although our end of the socket may not know it yet.
    if (line && line.call.serial < serial) line.streamEnded("stream_lost", true);
    const next = await lines.after(callback.callSid, serial - 1);
    return next === "over" || next === "transferred" ? HANG_UP : streams.connect(callOf(callback), serial);
  }

  const replies: Record<string, Reply> = {
    "/voice": incoming,
    "/resume": resume,
    "/transfer/answered": (callback) => transfers.answered(callback, lines),
    "/transfer/ended": (callback) => transfers.ended(callback, lines),
    "/overflow/ended": overflowEnded,
    "/placed/answered": (callback) => (callback.over ? ended(callback) : answer(callOf(callback))),
    "/placed/ended": (callback) => (callback.over ? ended(callback) : undefined),
    "/placed/detected": async ({ form, query }) =>
      void (query.dial && (await switchboard.answeredBy(query.dial, verdictOf(form.get("AnsweredBy"))))),
  };

  const routes = new Hono().get("/stream", (c) =>
    callbacks.signed(c, [streams.url, `${streams.url}/`])
      ? acceptStream(c, (frame) => streams.admit(frame), lines, services)
      : c.text(UNSIGNED, 403),
  );
  for (const [path, reply] of Object.entries(replies)) routes.post(path, callbacks.handler(path, reply));
  const remote: RemoteControl = {
    hangUp: ({ callId }) => rest.hangUp(callId),
    enquire: ({ callId }) => transfers.enquire(callId),
    recall: (details, dialId, serial) => transfers.recall({ details, dialId }, serial),
  };
  return { name: "twilio", routes, dialler: twilioDialler(rest, callbacks), remote };
}
