import { randomBytes } from "node:crypto";
import { keep } from "../strict/bounded.ts";
import { fromBase64, toBase64 } from "../strict/encoding.ts";
import type { Dialect, StreamIdentity } from "./dialect.ts";
import type { Exchange } from "./exchange.ts";
import { MediaStream, type StreamListener } from "./media-stream.ts";
import { PhoneCall } from "./phone-call.ts";
import { Route, type Webhook, type WebhookReply } from "./route.ts";
import {
  CallRefusedError,
  type DialOptions,
  type SimulatedCall,
  type StreamForgery,
  type StreamOffer,
  type StreamProbe,
  type WebhookForgery,
} from "./types.ts";

interface WantedStream {
  identity: StreamIdentity;
  dialect(identity: StreamIdentity): Dialect;
}

function forged(identity: StreamIdentity, forgery: StreamForgery): StreamIdentity {
  const { callId = identity.callId, url = identity.url, parameters = identity.parameters, token } = forgery;
  if (token === undefined) return { ...identity, callId, url, parameters };
  if (identity.token !== undefined) return { callId, url, parameters, token };
  if ("token" in parameters) return { callId, url, parameters: { ...parameters, token } };
  throw new Error("This stream has no token to alter. Alter its url or parameters instead.");
}

/** The carrier's side of a call: webhooks, and opening the streams that the server asks for. */
export abstract class Leg {
  readonly call: PhoneCall;
  readonly from: string;
  readonly to: string;
  protected readonly exchange: Exchange;
  protected readonly options: DialOptions;
  protected readonly route: Route;
  #wanted: WantedStream | undefined;
  #refusal: string | undefined;
  #connecting = false;
  #started = false;

  constructor(id: string, exchange: Exchange, options: DialOptions) {
    this.exchange = exchange;
    this.options = options;
    this.route = new Route(options);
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
    // The server may hold its reply to the webhook until the stream is up.
    this.#connecting = true;
    await this.#ring();
    return this.#connect();
  }

  async offer(): Promise<StreamOffer> {
    await this.#ring();
    await this.#await(() => this.#wanted !== undefined, "the server to ask for a stream");
    const wanted = this.#wanted as WantedStream;
    const { callId, url, parameters, token = parameters.token } = wanted.identity;
    return {
      callId,
      url,
      parameters,
      token,
      probe: (forgery = {}) => this.#probe(wanted, forgery),
      connect: () => this.#connect(),
    };
  }

  async end(by: "caller" | "server", reason: string): Promise<void> {
    if (this.call.endedBy) return;
    this.refuse(reason);
    this.call.end(by);
    await this.ended();
  }

  /** Makes a `dial` that is still waiting fail. */
  protected refuse(reason: string): void {
    this.#refusal ??= reason;
    this.exchange.watch.changed();
  }

  protected post(webhook: Webhook): Promise<WebhookReply> {
    const { watch, shutdown } = this.exchange;
    return watch.within(
      this.route.post(webhook, shutdown.signal),
      `a reply to the webhook at ${webhook.url}`,
    );
  }

  /** Throws if the stream's address is not the server's. */
  protected wantStream(wanted: WantedStream): void {
    this.route.local(wanted.identity.url, "ws");
    this.#wanted = wanted;
    this.#attach();
    this.exchange.watch.changed();
  }

  async #ring(): Promise<void> {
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

  async #connect(): Promise<SimulatedCall> {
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
    this.call.attach((listener) => this.#open(wanted, {}, listener), opened, closed);
  }

  #open(wanted: WantedStream, forgery: StreamForgery, listener: StreamListener): MediaStream {
    const identity = forged(wanted.identity, forgery);
    const dialect = wanted.dialect(identity);
    const { [dialect.signatureHeader]: signature = "", ...unsigned } = dialect.headers;
    const headers = { ...this.route.proxyHeaders, ...unsigned };
    if (forgery.signature !== "missing") {
      headers[dialect.signatureHeader] =
        forgery.signature === "wrong" ? toBase64(randomBytes(fromBase64(signature)?.length ?? 0)) : signature;
    }
    const { watch, shutdown } = this.exchange;
    const drop = (): void => stream.drop();
    const stream = new MediaStream(this.route.local(identity.url, "ws"), headers, dialect, watch, {
      ...listener,
      closed: () => {
        shutdown.signal.removeEventListener("abort", drop);
        listener.closed?.();
      },
    });
    shutdown.signal.addEventListener("abort", drop);
    return stream;
  }

  async #probe(wanted: WantedStream, forgery: StreamForgery): Promise<StreamProbe> {
    const frames: string[] = [];
    const stream = this.#open(wanted, forgery, { message: (data) => keep(frames, data.toString()) });
    await this.exchange.watch.until(
      () => Boolean(stream.status ?? stream.closeCode),
      "an answer to the upgrade",
    );
    if (stream.status === undefined)
      throw new Error("The upgrade got no HTTP answer.", { cause: stream.error });
    return {
      status: stream.status,
      frames,
      get closed() {
        return stream.closed();
      },
    };
  }
}
