import type { Exchange } from "./exchange.ts";
import { PhoneCall } from "./phone-call.ts";
import { Ring, type RingSignals } from "./ring.ts";
import { Route, type Webhook, type WebhookReply } from "./route.ts";
import { StreamOpener, type WantedStream } from "./stream-opener.ts";
import {
  CallRefusedError,
  type DialOptions,
  type SimulatedCall,
  type StreamOffer,
  type WebhookForgery,
} from "./types.ts";

/** The carrier's side of a call: webhooks, and opening the streams that the server asks for. */
export abstract class Leg {
  readonly call: PhoneCall;
  readonly from: string;
  readonly to: string;
  /** Set on a leg that the server made ring. */
  ring: Ring | undefined;
  protected readonly exchange: Exchange;
  protected readonly options: DialOptions;
  readonly route: Route;
  readonly #opener: StreamOpener;
  #wanted: WantedStream | undefined;
  #refusal: string | undefined;
  #connecting = false;
  #started = false;

  constructor(id: string, exchange: Exchange, options: DialOptions) {
    this.exchange = exchange;
    this.options = options;
    this.route = new Route(options);
    this.#opener = new StreamOpener(exchange, this.route);
    this.from = options.from ?? "+12025550123";
    this.to = options.to ?? "+12025550100";
    this.call = new PhoneCall(id, exchange, options, {
      pressed: (digit) => this.pressed(digit),
      hungUp: () => this.end("caller", "the caller hung up"),
    });
  }

  protected abstract firstWebhook(forgery?: WebhookForgery): Webhook;
  protected abstract firstReply(reply: WebhookReply): void;
  protected abstract streamLost(started: boolean): void;
  protected streamStarted(): void {}
  protected async pressed(_digit: string): Promise<void> {}
  protected async ended(): Promise<void> {}

  async postWebhook(forgery?: WebhookForgery): Promise<number> {
    return (await this.post(this.firstWebhook(forgery))).status;
  }

  async dial(): Promise<SimulatedCall> {
    await this.ringIn();
    return this.connect();
  }

  async ringIn(): Promise<SimulatedCall> {
    // The server may hold its reply to the webhook until the stream is up.
    this.#connecting = true;
    await this.#announce();
    return this.call;
  }

  async offer(): Promise<StreamOffer> {
    await this.#announce();
    await this.#await(() => this.#wanted !== undefined, "the server to ask for a stream");
    const wanted = this.#wanted as WantedStream;
    const { callId, url, parameters, token = parameters.token } = wanted.identity;
    return {
      callId,
      url,
      parameters,
      token,
      probe: (forgery = {}) => this.#opener.probe(wanted, forgery),
      connect: () => this.connect(),
    };
  }

  async end(by: "caller" | "server", reason: string): Promise<void> {
    if (this.call.endedBy) return;
    this.refuse(reason);
    this.ring?.stop();
    this.call.end(by);
    await this.ended();
  }

  /** Makes a `dial` that is still waiting fail. */
  protected refuse(reason: string): void {
    this.#refusal ??= reason;
    this.exchange.watch.changed();
  }

  protected post(webhook: Webhook): Promise<WebhookReply> {
    return this.exchange.post(this.route, webhook);
  }

  protected startRinging(seconds: number, signals: RingSignals): void {
    this.ring = new Ring(this, this.exchange.clock, seconds, signals);
    this.exchange.addRing(this.ring);
  }

  /** The options of a transfer's other leg, whose webhooks go the same way as this call's. */
  protected onward(from: string, to: string): DialOptions {
    const { address } = this.exchange;
    const {
      serverUrl,
      publicUrl,
      repeatWebhook = address?.repeatWebhook ?? false,
      reverseWebhooks = address?.reverseWebhooks ?? false,
    } = this.options;
    return {
      serverUrl,
      ...(publicUrl === undefined ? {} : { publicUrl }),
      repeatWebhook,
      reverseWebhooks,
      from,
      to,
    };
  }

  /** Throws if the stream's address is not the server's. */
  protected wantStream(wanted: WantedStream): void {
    this.route.local(wanted.identity.url, "ws");
    this.#wanted = wanted;
    this.#attach();
    this.exchange.watch.changed();
  }

  async #announce(): Promise<void> {
    const webhook = this.firstWebhook();
    const [reply, repeat] = await Promise.all([
      this.post(webhook),
      this.options.repeatWebhook ? this.post(webhook) : undefined,
    ]);
    if (reply.ok && repeat?.ok === false) {
      this.exchange.watch.violation(`The repeated webhook got HTTP ${repeat.status}.`);
    }
    if (reply.ok) this.firstReply(reply);
    else this.refuse(`the webhook got HTTP ${reply.status}`);
  }

  protected async connect(): Promise<SimulatedCall> {
    this.#connecting = true;
    this.#attach();
    await this.#await(() => this.#started, "the server to answer and accept a stream");
    return this.call;
  }

  async #await(done: () => boolean, what: string): Promise<void> {
    await this.exchange.watch.until(() => done() || this.#refusal !== undefined, what);
    if (done()) return;
    await this.end("caller", "the caller gave up");
    throw new CallRefusedError(`The call was refused: ${this.#refusal}.`);
  }

  #attach(): void {
    const wanted = this.#wanted;
    if (!wanted || !this.#connecting || this.call.endedBy) return;
    this.#wanted = undefined;
    if (this.options.neverReconnect && this.call.dropped) {
      this.streamLost(false);
      return;
    }
    const opened = (): void => {
      this.#started = true;
      this.streamStarted();
    };
    const closed = (): void => {
      if (this.call.endedBy) return;
      const { status, error } = this.call.stream ?? {};
      if (status !== 101) this.refuse(`the stream upgrade got ${status ? `HTTP ${status}` : error?.message}`);
      this.streamLost(status === 101);
    };
    this.call.attach((listener) => this.#opener.open(wanted, {}, listener), opened, closed);
  }
}
