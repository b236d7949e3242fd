import { randomId } from "../../strict/encoding.ts";
import type { Exchange } from "../exchange.ts";
import { Leg } from "../leg.ts";
import { Reports } from "../reports.ts";
import type { Webhook, WebhookReply } from "../route.ts";
import type { Answerer, DialOptions, LegStatus, SimulatedCall, WebhookForgery } from "../types.ts";
import { API_VERSION, FORM, type Form, type TwilioAccount } from "./account.ts";
import { twilioDialect } from "./frames.ts";
import { Interpreter } from "./interpreter.ts";
import type { Detection, Instructions, Placement } from "./parameters.ts";
import { answeredBy, endingFields, Progress, type Subscription } from "./progress.ts";
import type { Dial } from "./twiml.ts";

export type Direction = "inbound" | "outbound-api" | "outbound-dial";

/** One Call resource: an incoming call, a placed one, or the other leg of a `<Dial>`. */
export class TwilioLeg extends Leg {
  readonly direction: Direction;
  readonly #account: TwilioAccount;
  readonly #interpreter: Interpreter;
  readonly #reports: Reports;
  readonly #progress: Progress;
  /** Fields that only some calls have. */
  readonly #extra: Form = {};
  #dialDone: ((outcome: Form) => Promise<void>) | undefined;

  constructor(
    account: TwilioAccount,
    exchange: Exchange,
    options: DialOptions,
    direction: Direction = "inbound",
  ) {
    if (options.hangUpFirst) throw new Error("hangUpFirst is for Telnyx: Twilio sends no hang-up webhook.");
    super(randomId("CA"), exchange, options);
    this.direction = direction;
    this.#account = account;
    this.#reports = new Reports(exchange, this.route, options);
    this.#progress = new Progress(account, exchange.clock);
    const webhook = (url: string, fields: Form): Webhook =>
      account.webhook(url, { ...this.#form(), ...fields });
    this.#interpreter = new Interpreter(exchange, this.route, {
      request: (url, fields) => this.post(webhook(url, fields)),
      tell: (url, fields) => this.#reports.sendOnce({ ...webhook(url, fields), name: "<Dial> action" }),
      connect: (url, parameters) =>
        this.wantStream({
          identity: { callId: this.call.id, url, parameters },
          dialect: (identity) => twilioDialect(account, identity, options.inboundCodec),
        }),
      disconnect: () => this.call.stream?.stop(),
      say: (text, language) => this.call.announce(text, language),
      dial: (verb, done) => this.#dialOut(verb, done),
      repeatsAction: options.repeatWebhook ?? exchange.address?.repeatWebhook ?? false,
      end: (reason) => void this.end("server", reason),
    });
  }

  get parentSid(): string | undefined {
    return this.#extra.ParentCallSid;
  }

  get status(): LegStatus {
    return this.ring?.status ?? this.call.status;
  }

  place({ instructions, seconds, subscription, detection }: Placement): void {
    const answered = async (): Promise<SimulatedCall> => {
      const reported = this.#reportAnswer();
      if (!detection || detection.callback) void this.follow(instructions);
      return (await Promise.all([this.connect(), reported]))[0];
    };
    const detected = detection && ((answerer: Answerer) => this.#detected(answerer, detection, instructions));
    this.subscribe(subscription);
    this.startRinging(seconds, { began: () => this.#reportRinging(), answered, detected });
  }

  /** Abandons the present TwiML. */
  async follow(instructions: Instructions): Promise<void> {
    if ("url" in instructions) await this.#interpreter.fetch(instructions.url);
    else this.#interpreter.run(instructions.verbs);
  }

  subscribe(subscription: Subscription): void {
    this.#progress.subscription = subscription;
  }

  protected firstWebhook(forgery?: WebhookForgery): Webhook {
    if (forgery === "stale") throw new Error("A stale webhook is for Telnyx: Twilio signs no timestamp.");
    const form = this.#form("ringing");
    const webhook = this.#account.webhook(this.#voiceUrl, form);
    if (forgery === "unsigned") return { ...webhook, headers: { "content-type": FORM } };
    if (forgery !== "altered") return webhook;
    return { ...webhook, body: new URLSearchParams({ ...form, From: `${this.from}0` }).toString() };
  }

  protected firstReply(reply: WebhookReply): void {
    this.#interpreter.load(this.#voiceUrl, reply);
  }

  protected streamLost(): void {
    this.#interpreter.streamLost();
  }

  protected override async ended(): Promise<void> {
    const { status } = this;
    const seconds = Math.ceil((this.ring?.msSinceAnswer ?? 0) / 1000);
    const reports = this.#progress.reports("completed", {
      ...this.#form(),
      ...endingFields(status, seconds),
    });
    const outcome = {
      DialCallSid: this.call.id,
      DialCallStatus: status,
      DialBridged: String(status === "completed"),
      ...(status === "completed" ? { DialCallDuration: String(seconds) } : {}),
    };
    const steps = [() => this.#reports.settle(reports), () => this.#dialDone?.(outcome)];
    await this.#interpreter.stop();
    for (const step of this.options.reverseWebhooks ? steps.toReversed() : steps) await step();
  }

  get #voiceUrl(): string {
    return `${this.route.publicBase}/twilio/voice`;
  }

  #form(status: string = this.status): Form {
    return {
      AccountSid: this.#account.sid,
      ApiVersion: API_VERSION,
      CallSid: this.call.id,
      CallStatus: status,
      Called: this.to,
      Caller: this.from,
      // Twilio sends empty fields too, and their names are signed.
      CallerCity: "",
      Direction: this.direction,
      From: this.from,
      To: this.to,
      ...this.#extra,
    };
  }

  #dialOut(verb: Dial, done: (outcome: Form) => Promise<void>): () => Promise<void> {
    const options = this.onward(verb.callerId ?? this.from, verb.to);
    const other = this.#account.calls.add(
      new TwilioLeg(this.#account, this.exchange, options, "outbound-dial"),
    );
    other.#extra.ParentCallSid = this.call.id;
    other.#dialDone = done;
    other.subscribe(verb);
    other.startRinging(verb.seconds, {
      began: () => other.#reportRinging(),
      answered: () => other.#reportAnswer().then(() => this.call),
      detected: undefined,
    });
    return () => other.end("server", "its <Dial> was abandoned");
  }

  #reportRinging(): Promise<void> {
    const events = ["initiated", "ringing"] as const;
    return this.#reports.open(events.flatMap((event) => this.#progress.reports(event, this.#form(event))));
  }

  #reportAnswer(): Promise<void> {
    return this.#reports.settle(this.#progress.reports("answered", this.#form()));
  }

  async #detected(
    answerer: Answerer,
    { mode, callback }: Detection,
    instructions: Instructions,
  ): Promise<void> {
    const AnsweredBy = answeredBy(answerer, mode);
    const MachineDetectionDuration = String(Math.round(this.ring?.msSinceAnswer ?? 0));
    Object.assign(this.#extra, { AnsweredBy, MachineDetectionDuration });
    if (callback) {
      const form = {
        AccountSid: this.#account.sid,
        CallSid: this.call.id,
        AnsweredBy,
        MachineDetectionDuration,
      };
      await this.#reports.send({ ...this.#account.webhook(callback, form), name: "machine detection" });
    } else if (!this.#interpreter.started) await this.follow(instructions);
  }
}
