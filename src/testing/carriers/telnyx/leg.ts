import { randomUUID } from "node:crypto";
import { randomId } from "../../strict/encoding.ts";
import type { Exchange } from "../exchange.ts";
import { Leg } from "../leg.ts";
import type { Webhook } from "../route.ts";
import type { DialOptions, SimulatedCall, WebhookForgery } from "../types.ts";
import type { TelnyxAccount } from "./account.ts";
import { type StreamParams, telnyxDialect } from "./frames.ts";

export type Action = "answer" | "streaming_start" | "hangup" | "reject";

export interface Command extends StreamParams {
  command_id?: string;
  client_state?: string;
  cause?: string;
}

const COMMAND_MEMORY_MS = 60_000;
const STALE_MS = 10 * 60_000;

/** Obeys a call's commands, and reports on it by webhook. */
export class TelnyxLeg extends Leg {
  readonly #account: TelnyxAccount;
  readonly #ids = { call_leg_id: randomUUID(), call_session_id: randomUUID() };
  readonly #commands = new Map<string, number>();
  #clientState: string | undefined;
  #answered = false;
  #cause = "normal_clearing";
  #streamUrl: string | undefined;

  constructor(account: TelnyxAccount, exchange: Exchange, options: DialOptions) {
    super(randomId("v3:", 24), exchange, options);
    this.#account = account;
  }

  override async dial(): Promise<SimulatedCall> {
    if (!this.options.hangUpFirst) return super.dial();
    this.#cause = "originator_cancel";
    await this.call.hangUp();
    await this.#deliver(this.firstWebhook());
    return this.call;
  }

  isRepeat({ command_id }: Command): boolean {
    for (const [id, at] of this.#commands) {
      if (this.exchange.clock.now() - at >= COMMAND_MEMORY_MS) this.#commands.delete(id);
    }
    return command_id !== undefined && this.#commands.has(command_id);
  }

  /** Says what is wrong with a command at this point in the call. */
  objection(action: Action, { stream_url }: Command): string | undefined {
    if (this.#answered && (action === "answer" || action === "reject"))
      return "The call is already answered.";
    if (action === "streaming_start") {
      if (!this.#answered) return "The call is not answered yet.";
      if (this.#streamUrl) return "The call already has a stream.";
      if (stream_url === undefined) return "stream_url is missing.";
    }
    return undefined;
  }

  addressFault({ stream_url }: Command): string | undefined {
    try {
      if (stream_url !== undefined) this.route.local(stream_url, "ws");
      return undefined;
    } catch (error) {
      return (error as Error).message;
    }
  }

  obey(action: Action, command: Command): void {
    if (command.command_id !== undefined) this.#commands.set(command.command_id, this.exchange.clock.now());
    this.#clientState = command.client_state ?? this.#clientState;
    if (action === "answer") {
      this.#answered = true;
      void this.#notify("call.answered", { ...this.#parties, state: "answered" });
    }
    if (command.stream_url !== undefined) this.#stream(command.stream_url, command);
    if (action === "hangup") void this.end("server", "the hangup command");
    if (action === "reject") {
      this.#cause = String(command.cause).toLowerCase();
      void this.end("server", `the reject command, cause ${command.cause}`);
    }
  }

  /** Records that a command which the call depended on failed, so that `dial` need not wait out its deadline. */
  commandFailed(action: string, detail: string): void {
    this.refuse(`the ${action} command was invalid: ${detail.replace(/\.$/, "")}`);
  }

  protected firstWebhook(forgery?: WebhookForgery): Webhook {
    return this.#webhook(
      "call.initiated",
      { ...this.#parties, direction: "incoming", state: "parked" },
      forgery,
    );
  }

  protected firstReply(): void {}

  protected override streamStarted(): void {
    void this.#notify("streaming.started", { stream_url: this.#streamUrl });
  }

  protected streamLost(started: boolean): void {
    const stream_url = this.#streamUrl;
    this.#streamUrl = undefined;
    const failure = {
      failure_reason: "connection_failed",
      stream_params: { stream_url },
      stream_type: "websocket",
    };
    void (started
      ? this.#notify("streaming.stopped", { stream_url })
      : this.#notify("streaming.failed", failure));
  }

  protected override pressed(digit: string): Promise<void> {
    return this.#notify("call.dtmf.received", { ...this.#parties, digit });
  }

  protected override async ended(): Promise<void> {
    const hangup_source = this.call.endedBy === "caller" ? "caller" : "callee";
    await Promise.all([
      this.#streamUrl &&
        this.call.stream &&
        this.#notify("streaming.stopped", { stream_url: this.#streamUrl }),
      this.#notify("call.hangup", {
        ...this.#parties,
        state: "hangup",
        hangup_cause: this.#cause,
        hangup_source,
      }),
    ]);
  }

  get #parties(): object {
    return { from: this.from, to: this.to };
  }

  #stream(url: string, params: StreamParams): void {
    this.#streamUrl = url;
    const pairs = (params.custom_parameters ?? []).map(({ name = "", value = "" }) => [name, value]);
    const setup = {
      account: this.#account,
      clock: this.exchange.clock,
      params,
      call: { ...this.#parties, call_session_id: this.#ids.call_session_id, client_state: this.#clientState },
      inboundCodec: this.options.inboundCodec,
    };
    this.wantStream({
      identity: {
        callId: this.call.id,
        url,
        parameters: Object.fromEntries(pairs),
        token: params.stream_auth_token,
      },
      dialect: (identity) => telnyxDialect(setup, identity),
    });
  }

  #webhook(event_type: string, fields: object, forgery?: WebhookForgery): Webhook {
    const now = this.exchange.clock.now() - (forgery === "stale" ? STALE_MS : 0);
    const url = `${this.route.publicBase}/telnyx/webhook`;
    const payload = {
      call_control_id: this.call.id,
      ...this.#ids,
      connection_id: "1000000000000000001",
      // The SDK's types leave it out when unset, but the service sends null.
      client_state: this.#clientState ?? null,
      ...fields,
    };
    const data = {
      record_type: "event",
      id: randomUUID(),
      event_type,
      occurred_at: new Date(now).toISOString(),
      payload,
    };
    // Indented, so that a server which verifies re-serialised JSON fails.
    const body = JSON.stringify({ data, meta: { attempt: 1, delivered_to: url } }, null, 2);
    const signature = forgery === "unsigned" ? {} : this.#account.signedHeaders(body, now);
    return {
      url,
      headers: { "content-type": "application/json", ...signature },
      body: forgery === "altered" ? body.replace(data.id, randomUUID()) : body,
    };
  }

  #notify(type: string, fields: object): Promise<void> {
    return this.#deliver(this.#webhook(type, fields), type);
  }

  async #deliver(webhook: Webhook, type = "call.initiated"): Promise<void> {
    try {
      const { ok, status } = await this.post(webhook);
      if (!ok) this.exchange.watch.violation(`The ${type} webhook got HTTP ${status}.`);
    } catch (error) {
      // Socket errors have a code. A server that has been stopped broke no rule; one that never replies did.
      const unreachable = error instanceof Error && "code" in error;
      if (!unreachable && !this.exchange.shutdown.signal.aborted) {
        this.exchange.watch.violation(`The ${type} webhook got no usable reply.`);
      }
    }
  }
}
