import { Hono } from "hono";
import { z } from "zod";
import { Recent } from "../../host/recent.ts";
import { type Carrier, type CarrierServices, socketUrl } from "../carrier.ts";
import { acceptStream, type Dialect } from "../media-stream.ts";
import { StreamTokens } from "../stream-token.ts";
import { CLIENT_STATE, type TelnyxAccount, TelnyxRest } from "./rest.ts";
import { signedByTelnyx, telnyxKey } from "./signature.ts";

const REMEMBERED = 10_000;

const webhook = z.object({
  data: z.object({
    id: z.string(),
    event_type: z.string(),
    payload: z.object({
      call_control_id: z.string().optional(),
      direction: z.string().nullish(),
      client_state: z.string().nullish(),
    }),
  }),
});

const startFrame = z.object({
  start: z.object({
    call_control_id: z.string(),
    from: z.string().nullish(),
    to: z.string().nullish(),
    media_format: z.object({ encoding: z.string() }),
  }),
});

export function telnyxCarrier(account: TelnyxAccount, publicUrl: string, services: CarrierServices): Carrier {
  const { switchboard, clock, log } = services;
  const key = telnyxKey(account.publicKey);
  const tokens = new StreamTokens("telnyx", account.apiKey, clock);
  const rest = new TelnyxRest(account, clock);
  // Webhooks may repeat, and come in any order.
  const seenEvents = new Recent<string, true>(REMEMBERED);
  const endedCalls = new Recent<string, true>(REMEMBERED);

  async function handle({ id, event_type: type, payload }: z.infer<typeof webhook>["data"]): Promise<void> {
    const callId = payload.call_control_id;
    if (!callId || seenEvents.get(id) || endedCalls.get(callId)) return;
    seenEvents.set(id, true);
    if (type === "call.hangup") {
      endedCalls.set(callId, true);
      switchboard.callerHungUp("telnyx", callId);
    } else if (type === "call.initiated" && payload.direction === "incoming") {
      if (!switchboard.hasRoom) return rest.rejectBusy(callId);
      // The answer command has no field for a token, so it goes in the URL.
      const query = new URLSearchParams({ call: callId, token: tokens.issue(callId) });
      await rest.answer(callId, socketUrl(publicUrl, `/telnyx/stream?${query}`));
    } else if (type === "streaming.failed" && payload.client_state === CLIENT_STATE) {
      log.error({ callId }, "Telnyx could not open the stream. Check that PUBLIC_URL passes WebSockets on.");
      await rest.hangUp(callId);
    } else if (type === "streaming.stopped" && payload.client_state === CLIENT_STATE) {
      // Unlike Twilio, Telnyx keeps a call up, in silence, when its stream ends.
      await rest.hangUp(callId);
    }
  }

  const dialectFor = (callId: string): Dialect => ({
    admit(frame) {
      const start = startFrame.safeParse(frame).data?.start;
      if (start?.call_control_id !== callId || endedCalls.get(callId)) return undefined;
      const details = { carrier: "telnyx", callId, from: start.from ?? "", to: start.to ?? "" };
      return { details, codec: start.media_format.encoding };
    },
    endCall: (id) => rest.hangUp(id),
  });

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
      const event = webhook.safeParse(await new Response(body).json().catch(() => null)).data?.data;
      if (!event) return c.text("This is not a Call Control v2 event.\n", 400);
      // Not awaited: Telnyx sends a webhook again unless it is acknowledged within two seconds.
      handle(event).catch((error: Error) =>
        log.error(
          { callId: event.payload.call_control_id, event: event.event_type, error: error.message },
          "A Telnyx command failed.",
        ),
      );
      return c.body(null, 200);
    })
    .get("/stream", (c) => {
      const { call = "", token = "" } = c.req.query();
      return tokens.opens(token, call)
        ? acceptStream(c, dialectFor(call), services)
        : c.text("The stream token is missing, wrong or too old.\n", 403);
    });
  return { name: "telnyx", routes };
}
