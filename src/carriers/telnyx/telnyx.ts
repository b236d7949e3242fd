import { Hono } from "hono";
import type { RemoteControl } from "../../call/carrier.ts";
import { Recent } from "../../host/recent.ts";
import { type Carrier, type CarrierServices, DRAINING, socketUrl, UNSERVED } from "../carrier.ts";
import type { Admit, Dialect } from "../dialect.ts";
import { Lines, REMEMBERED } from "../lines.ts";
import { acceptStream } from "../media-stream.ts";
import { Once } from "../once.ts";
import { StreamTokens } from "../stream-token.ts";
import { TelnyxDialler } from "./dialler.ts";
import { TelnyxOverflow } from "./overflow.ts";
import { type TelnyxAccount, TelnyxRest } from "./rest.ts";
import { signedByTelnyx, telnyxKey } from "./signature.ts";
import { TelnyxStreams } from "./streams.ts";
import { TelnyxTransfers } from "./transfer.ts";
import { parseWebhook, type TelnyxEvent, unansweredCause } from "./webhook.ts";

export function telnyxCarrier(account: TelnyxAccount, publicUrl: string, services: CarrierServices): Carrier {
  const { switchboard, clock, log } = services;
  const key = telnyxKey(account.publicKey);
  const tokens = new StreamTokens("telnyx", account.apiKey, clock);
  const rest = new TelnyxRest(account, clock);
  const streams = new TelnyxStreams(socketUrl(publicUrl, "/telnyx/stream"), tokens, rest, services);
  const dialler = new TelnyxDialler(account.connectionId, rest, services);
  const deliveries = new Once();
  // Webhooks come in any order.
  const endedCalls = new Recent<string, true>(REMEMBERED);
  const transfers = new TelnyxTransfers({ rest, streams, log });
  const overflow = new TelnyxOverflow(rest, transfers, services);

  const dialect: Dialect = {
    endCall: (callId) => dialler.cancel(callId),
    otherLeg: (transfer) => transfers.otherLeg(transfer),
    turnAway: ({ details }, refusal) => overflow.fromStream(details.callId, refusal),
    leave({ details, dialId }) {
      dialler.stopDetecting(details.callId);
      return rest.stopStream(details.callId, { role: "bridged", dial: dialId });
    },
  };
  const lines = new Lines("telnyx", dialect, services);

  function incoming({ callId, payload }: TelnyxEvent): Promise<void> {
    const call = { carrier: "telnyx", callId, from: payload.from ?? "", to: payload.to ?? "" };
    if (!switchboard.serves(call.to)) {
      log.warn({ callId }, UNSERVED);
      return rest.reject(callId);
    }
    if (!switchboard.hasRoom) return overflow.answer(callId, switchboard.turnAway(call));
    services.expectCall?.(callId);
    return rest.answer(callId, streams.url(callId));
  }

  /** The stream is asked for only now, so its token is fresh however long the phone rang. */
  async function placedCallAnswered(callId: string, dial: string): Promise<void> {
    services.expectCall?.(callId);
    if (await streams.tryStart(callId, dial, 0)) return;
    // A late repeat of the event is refused too, because the call has its stream. No serial is below 0.
    const next = await lines.after(callId, -1);
    if (next === "unstarted" || next === "over") await rest.hangUp(callId);
  }

  async function handle(event: TelnyxEvent): Promise<void> {
    const { type, callId, state, payload } = event;
    if (!callId || (endedCalls.get(callId) && type !== "call.hangup")) return;
    if (type === "call.hangup") endedCalls.set(callId, true);
    if (state?.role === "other_leg") return transfers.take(event, state, lines);
    if (state?.role === "turned_away" || state?.role === "overflow_leg") return overflow.take(event, state);
    const dial = state?.dial;
    if (type === "call.hangup") {
      dialler.stopDetecting(callId);
      if (dial) await switchboard.unanswered(dial, unansweredCause(event), callId);
      return lines.callEnded(callId);
    }
    if (type === "call.initiated" && payload.direction === "incoming") return incoming(event);
    if (state?.role !== "call") return;
    if (dial && type === "call.answered") return placedCallAnswered(callId, dial);
    if (dial && type.startsWith("call.machine.")) return dialler.detected(event, dial);
    if (type === "streaming.failed")
      log.error({ callId }, "Telnyx could not open the stream. Check that PUBLIC_URL passes WebSockets on.");
    if (type === "streaming.failed" || type === "streaming.stopped") return streams.lost(event, lines);
  }

  const routes = new Hono()
    .post("/webhook", async (c) => {
      const body = new Uint8Array(await c.req.arrayBuffer());
      if (!signedByTelnyx(key, c.req.raw.headers, body, clock.now())) {
        log.warn(
          {},
          "Refused a request with no valid Telnyx signature. If Telnyx sent it, check TELNYX_PUBLIC_KEY and this machine's clock.",
        );
        return c.text("The Telnyx signature is missing, wrong or too old.\n", 403);
      }
      const event = parseWebhook(await new Response(body).json().catch(() => null));
      if (!event) return c.text("This is not a Call Control v2 event.\n", 400);
      if (switchboard.draining && event.type === "call.initiated" && event.payload.direction === "incoming")
        return c.text(DRAINING, 503);
      // Acknowledged only once it is done, so that Telnyx takes it to another node if this one dies first.
      try {
        await deliveries.do(event.id, () => handle(event));
      } catch (error) {
        log.error(
          { callId: event.callId, event: event.type, error: (error as Error).message },
          "A Telnyx event could not be acted on.",
        );
        return c.text("The event could not be acted on. Send it again.\n", 503);
      }
      return c.body(null, 200);
    })
    .get("/stream", (c) => {
      const query = c.req.query();
      const admit = streams.admitter(query);
      if (!admit) return c.text("The stream token is missing, wrong or too old.\n", 403);
      const admitLive: Admit = (frame) => (endedCalls.get(query.call ?? "") ? undefined : admit(frame));
      return acceptStream(c, admitLive, lines, services);
    });
  const remote: RemoteControl = {
    hangUp: ({ callId }) => dialler.cancel(callId),
    enquire: ({ callId }) => transfers.enquire(callId),
    recall: ({ callId }, dial, serial) => streams.start(callId, dial, serial),
  };
  return { name: "telnyx", routes, dialler, remote };
}
