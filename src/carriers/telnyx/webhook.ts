import { z } from "zod";
import type { Unanswered } from "../../call/carrier.ts";
import { type ClientState, decodeState } from "./client-state.ts";

const text = z.string().nullish();
// Events of other kinds use these names for other things, and must still be acknowledged.
const detail = text.catch(undefined);

const webhook = z.object({
  data: z.object({
    id: z.string(),
    event_type: z.string(),
    payload: z.object({
      // It goes into the address of each command.
      call_control_id: z
        .string()
        .refine((id) => id.isWellFormed())
        .optional(),
      direction: text,
      client_state: text,
      from: detail,
      to: detail,
      hangup_cause: detail,
      hangup_source: detail,
      result: detail,
      stream_url: detail,
      stream_params: z.object({ stream_url: detail }).nullish().catch(undefined),
    }),
  }),
});

export interface TelnyxEvent {
  id: string;
  type: string;
  /** Empty for an event that is not about a call. */
  callId: string;
  state: ClientState | undefined;
  payload: z.infer<typeof webhook>["data"]["payload"];
}

export function parseWebhook(json: unknown): TelnyxEvent | undefined {
  const data = webhook.safeParse(json).data?.data;
  if (!data) return undefined;
  const { id, event_type: type, payload } = data;
  return {
    id,
    type,
    callId: payload.call_control_id ?? "",
    state: decodeState(payload.client_state),
    payload,
  };
}

export function unansweredCause({ payload: { hangup_cause: cause } }: TelnyxEvent): Unanswered {
  if (cause === "user_busy" || cause === "call_rejected") return "busy";
  return cause === "timeout" || cause === "no_answer" || cause === "originator_cancel"
    ? "no_answer"
    : "failed";
}
