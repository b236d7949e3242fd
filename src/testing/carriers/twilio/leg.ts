import type { Cancel } from "../../../host/clock.ts";
import { randomId } from "../../strict/encoding.ts";
import type { Exchange } from "../exchange.ts";
import { Leg } from "../leg.ts";
import type { Webhook, WebhookReply } from "../route.ts";
import type { DialOptions, WebhookForgery } from "../types.ts";
import { API_VERSION, FORM, SIGNATURE_HEADER, type TwilioAccount } from "./account.ts";
import { twilioDialect } from "./frames.ts";
import { parseTwiml, type Verb } from "./twiml.ts";

const REDIRECT_LIMIT = 100;

/** Runs a call's TwiML. */
export class TwilioLeg extends Leg {
  readonly #account: TwilioAccount;
  #documentUrl: string;
  #verbs: Verb[] = [];
  #said = "";
  #redirects = 0;
  #streaming = false;
  #cancelVerb: Cancel | undefined;

  constructor(account: TwilioAccount, exchange: Exchange, options: DialOptions) {
    if (options.hangUpFirst) throw new Error("hangUpFirst is for Telnyx: Twilio sends no hang-up webhook.");
    super(randomId("CA"), exchange, options);
    this.#account = account;
    this.#documentUrl = `${this.route.publicBase}/twilio/voice`;
  }

  /** Abandons the present document for another. */
  run(verbs: Verb[]): void {
    this.#cancelVerb?.();
    this.#streaming = false;
    this.call.stream?.stop();
    this.#verbs = verbs;
    this.#next();
  }

  protected firstWebhook(forgery?: WebhookForgery): Webhook {
    if (forgery === "stale") throw new Error("A stale webhook is for Telnyx: Twilio signs no timestamp.");
    return this.#webhook("ringing", forgery);
  }

  protected firstReply(reply: WebhookReply): void {
    try {
      if (!reply.ok) throw new Error(`${this.#documentUrl} gave HTTP ${reply.status}.`);
      if (!/^(text|application)\/xml$/.test(reply.type)) {
        throw new Error(`TwiML needs the content type text/xml, not "${reply.type}".`);
      }
      this.run(parseTwiml(reply.text));
    } catch (error) {
      this.#fail(error);
    }
  }

  protected streamLost(): void {
    if (!this.#streaming) return;
    this.#streaming = false;
    this.#next();
  }

  protected override async ended(): Promise<void> {
    this.#cancelVerb?.();
  }

  #webhook(status: string, forgery?: WebhookForgery): Webhook {
    const form = {
      AccountSid: this.#account.sid,
      ApiVersion: API_VERSION,
      CallSid: this.call.id,
      CallStatus: status,
      Called: this.to,
      Caller: this.from,
      // Twilio sends empty fields too, and their names are signed.
      CallerCity: "",
      Direction: "inbound",
      From: this.from,
      To: this.to,
    };
    const url = this.#documentUrl;
    const signature: Record<string, string> =
      forgery === "unsigned" ? {} : { [SIGNATURE_HEADER]: this.#account.sign(url, form) };
    const body = new URLSearchParams(forgery === "altered" ? { ...form, From: `${form.From}0` } : form);
    return { url, headers: { "content-type": FORM, ...signature }, body: body.toString() };
  }

  #next(): void {
    if (this.call.endedBy) return;
    try {
      this.#perform(this.#verbs.shift());
    } catch (error) {
      this.#fail(error);
    }
  }

  #perform(step: Verb | undefined): void {
    switch (step?.verb) {
      case "Connect":
        if (step.action !== undefined) this.#verbs = [{ verb: "Redirect", url: step.action }];
        this.#streaming = true;
        this.wantStream({
          identity: { callId: this.call.id, url: step.url, parameters: step.parameters },
          dialect: (identity) => twilioDialect(this.#account, identity, this.options.inboundCodec),
        });
        break;
      case "Say":
        this.#said = `, after <Say> "${step.text}"`;
        this.#next();
        break;
      case "Pause":
        this.#cancelVerb = this.exchange.clock.after((step.seconds * 1000) / this.exchange.speed, () =>
          this.#next(),
        );
        break;
      case "Redirect":
        this.#redirect(step.url);
        break;
      case "Reject":
        void this.end("server", `the <Reject> verb, reason ${step.reason}`);
        break;
      default:
        void this.end("server", `${step ? "the <Hangup> verb" : "the TwiML ran out"}${this.#said}`);
    }
  }

  #redirect(url: string): void {
    if (++this.#redirects > REDIRECT_LIMIT)
      throw new Error(`The call was redirected over ${REDIRECT_LIMIT} times.`);
    this.#documentUrl = new URL(url, this.#documentUrl).href;
    this.route.local(this.#documentUrl, "http");
    let wanted = true;
    this.#cancelVerb = () => {
      wanted = false;
    };
    this.post(this.#webhook("in-progress")).then(
      (reply) => (wanted ? this.firstReply(reply) : undefined),
      // A server that has been stopped broke no rule.
      (error) => (wanted ? this.end("server", `the redirect failed with ${error}`) : undefined),
    );
  }

  #fail(error: unknown): void {
    const { message } = error as Error;
    this.exchange.watch.violation(message);
    void this.end("server", message.replace(/\.$/, ""));
  }
}
