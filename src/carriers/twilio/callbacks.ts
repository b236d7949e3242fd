import type { Context } from "hono";
import type { Unanswered } from "../../call/carrier.ts";
import type { Log } from "../../host/log.ts";
import { signedByTwilio } from "./signature.ts";
import { twiml } from "./twiml.ts";

export const UNSIGNED = "The Twilio signature is missing or wrong.\n";

/** A request from Twilio. Its signature covers the query as well as the form. */
export interface Callback {
  callSid: string;
  /** The call that it names has ended. */
  over: boolean;
  form: URLSearchParams;
  query: Record<string, string | undefined>;
}

/** Gives TwiML verbs, or nothing for a callback that only reports. */
export type Reply = (callback: Callback) => Promise<string | undefined> | string | undefined;

/**
 * Connection overrides. By default Twilio tries again only when it cannot connect, and a proxy always lets it:
 * a node that has died shows as a 5xx, or as no reply. All of a callback's tries must fit in 15 s.
 */
const RETRIES = "#rc=3&rp=ct,rt,5xx&ct=2000&rt=7000";

const OVER = ["completed", "busy", "failed", "no-answer", "canceled"];

export function unansweredCause(status: string | null | undefined): Unanswered {
  if (status === "busy") return "busy";
  return status === "no-answer" || status === "canceled" ? "no_answer" : "failed";
}

/** The addresses that Twilio calls back, and the check that it was Twilio who did. */
export class Callbacks {
  readonly #authToken: string;
  readonly #publicUrl: string;
  readonly #log: Log;

  constructor(authToken: string, publicUrl: string, log: Log) {
    this.#authToken = authToken;
    this.#publicUrl = publicUrl;
    this.#log = log;
  }

  url(path: string, query: Record<string, string>): string {
    return `${this.#publicUrl}/twilio${path}?${new URLSearchParams(query)}${RETRIES}`;
  }

  /** Always against the public address: behind a proxy, the request's own URL is not the one that was signed. */
  signed(c: Context, urls: string[], form: URLSearchParams = new URLSearchParams()): boolean {
    const signature = c.req.header("x-twilio-signature") ?? "";
    if (urls.some((url) => signedByTwilio(this.#authToken, signature, url, form))) return true;
    this.#log.warn(
      { expectedUrl: urls[0] },
      "Refused a request with no valid Twilio signature. If Twilio sent it, check PUBLIC_URL and TWILIO_AUTH_TOKEN.",
    );
    return false;
  }

  handler(path: string, reply: Reply): (c: Context) => Promise<Response> {
    return async (c) => {
      const form = new URLSearchParams(await c.req.text());
      const url = `${this.#publicUrl}/twilio${path}${new URL(c.req.url).search}`;
      // The fragment is never sent. It is reported not to be signed either, but either way it is our own.
      if (!this.signed(c, [url, url + RETRIES], form)) return c.text(UNSIGNED, 403);
      const callSid = form.get("CallSid");
      if (!callSid) return c.text("CallSid is missing.\n", 400);
      const over = OVER.includes(form.get("CallStatus") ?? "");
      const verbs = await reply({ callSid, over, form, query: c.req.query() });
      return c.body(twiml(verbs), 200, { "content-type": "text/xml" });
    };
  }
}
