import { LOCALES, type Refusal } from "../../call/carrier.ts";
import { OVERFLOW_RING_SECONDS } from "../ringing.ts";
import type { Callback, Callbacks } from "./callbacks.ts";
import type { StreamedCall } from "./streams.ts";
import { callerId, wasAnswered } from "./transfer.ts";
import { HANG_UP, overflowDial, say } from "./twiml.ts";

/** The verbs for a caller who is turned away. The words go with the `<Dial>`, as any node may hear of its end. */
export function turnAway(call: StreamedCall, refusal: Refusal, callbacks: Callbacks): string {
  const { text, locale, overflow: to } = refusal;
  if (!to) return say(text, locale) + HANG_UP;
  const endedUrl = callbacks.url("/overflow/ended", { say: Buffer.from(text).toString("base64url"), locale });
  return overflowDial({ to, callerId: callerId(to, call), seconds: OVERFLOW_RING_SECONDS, endedUrl });
}

export function overflowEnded({ over, form, query }: Callback): string {
  if (over || wasAnswered(form)) return HANG_UP;
  const locale = LOCALES.find((it) => it === query.locale) ?? "en";
  return say(Buffer.from(query.say ?? "", "base64url").toString(), locale) + HANG_UP;
}
