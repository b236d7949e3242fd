import type { Cancel } from "../../../host/clock.ts";
import type { Report } from "../reports.ts";
import type { Answerer, SimulatedCall, WebhookForgery } from "../types.ts";
import { type Action, type Command, CommandMemory } from "./commands.ts";
import { detectionEvents, outgoingEnding } from "./events.ts";
import { StreamingLeg } from "./streaming-leg.ts";

const USUAL_RING_SECONDS = 30;
const SPEECH_MS_PER_CHARACTER = 60;
const STATUS_KEPT_MS = 10 * 60_000;

/** Obeys a call's commands: an incoming call, a placed one, or the other leg of a transfer. */
export class TelnyxLeg extends StreamingLeg {
  readonly #commands = new CommandMemory<true>();
  readonly #startedAt = this.exchange.clock.now();
  #endedAt: number | undefined;
  #answered = false;
  #cause = "normal_clearing";
  /** The command that made this leg ring. */
  #origin: Command = {};
  #transfer: TelnyxLeg | undefined;
  /** Set while a `speak` command plays. */
  #cancelSpeech: Cancel | undefined;
  /** The leg that is hung up when this one ends. */
  #dependant: TelnyxLeg | undefined;

  override async dial(): Promise<SimulatedCall> {
    if (!this.options.hangUpFirst) return super.dial();
    this.#cause = "originator_cancel";
    await this.call.hangUp();
    await this.reports.send(this.firstWebhook());
    return this.call;
  }

  place(command: Command): void {
    this.clientState = command.client_state;
    this.#ringOut(command, async () => {
      const reported = this.reports.settle([this.#answer()]);
      this.startStream(command);
      return (await Promise.all([this.connect(), reported]))[0];
    });
  }

  /** The call as `GET /calls/{id}` gives it, or nothing once Telnyx has forgotten it. */
  get resource(): object | undefined {
    const now = this.exchange.clock.now();
    const end = this.#endedAt;
    if (end !== undefined && now - end > STATUS_KEPT_MS) return undefined;
    return {
      record_type: "call",
      ...this.ids,
      is_alive: end === undefined,
      client_state: this.clientState,
      call_duration: Math.floor(((end ?? now) - this.#startedAt) / 1000),
      start_time: new Date(this.#startedAt).toISOString(),
      ...(end !== undefined && { end_time: new Date(end).toISOString() }),
    };
  }

  isRepeat({ command_id }: Command): boolean {
    return this.#commands.recall(command_id, this.exchange.clock.now()) ?? false;
  }

  /** Says what is wrong with a command at this point in the call. */
  objection(action: Action, { stream_url }: Command): string | undefined {
    if (action === "answer" || action === "reject") {
      if (this.direction === "outgoing") return `An outgoing call takes no ${action} command.`;
      return this.#answered ? "The call is already answered." : undefined;
    }
    if (action !== "hangup" && !this.#answered) return "The call is not answered yet.";
    if (action === "streaming_start") {
      if (this.ring && !this.#origin.connection_id)
        return "A stream on a transfer's leg is beyond this simulation.";
      if (this.streamUrl) return "The call already has a stream.";
      if (stream_url === undefined) return "stream_url is missing.";
    }
    if (action === "speak" && this.#cancelSpeech) return "A queue of texts is beyond this simulation.";
    if (action === "transfer" && this.#transfer && !this.#transfer.call.endedBy) {
      return "The call is already being transferred.";
    }
    return undefined;
  }

  obey(action: Action, command: Command): void {
    this.#commands.remember(command.command_id, this.exchange.clock.now(), true);
    this.clientState = command.client_state ?? this.clientState;
    if (action === "answer") void this.reports.send(this.#answer());
    this.startStream(command);
    if (action === "streaming_stop") void this.stopStream();
    if (action === "transfer") this.#transferTo(command);
    if (action === "speak") this.#speak(command);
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

  protected firstWebhook(forgery?: WebhookForgery): Report {
    const { direction } = this;
    const state = direction === "incoming" ? "parked" : "bridging";
    return this.event("call.initiated", { ...this.parties, direction, state }, forgery);
  }

  protected firstReply(): void {}

  protected override pressed(digit: string): Promise<void> {
    return this.notify("call.dtmf.received", { ...this.parties, digit });
  }

  // A transfer's leg that still rings is left ringing: no document promises that it is cancelled.
  protected override async ended(): Promise<void> {
    this.#endedAt = this.exchange.clock.now();
    const byServer = this.call.endedBy === "server";
    const ending = this.ring
      ? outgoingEnding(this.ring.status, byServer, this.#origin)
      : { hangup_cause: this.#cause, hangup_source: byServer ? "callee" : "caller" };
    await Promise.all([
      this.#endSpeech("call_hangup"),
      this.stopStream(),
      this.reports.settle([this.event("call.hangup", { ...this.parties, state: "hangup", ...ending })]),
      this.#dependant?.end("server", "the other leg of its bridge ended"),
    ]);
  }

  #speak({ payload: text = "", language = "en-US" }: Command): void {
    const { clock, speed } = this.exchange;
    this.#cancelSpeech = clock.after((text.length * SPEECH_MS_PER_CHARACTER) / speed, () => {
      this.call.announce(text, language);
      void this.#endSpeech("completed");
    });
    void this.notify("call.speak.started", {});
  }

  async #endSpeech(status: string): Promise<void> {
    if (!this.#cancelSpeech) return;
    this.#cancelSpeech();
    this.#cancelSpeech = undefined;
    await this.notify("call.speak.ended", { status });
  }

  #answer(): Report {
    this.#answered = true;
    return this.event("call.answered", { ...this.parties, state: "answered" });
  }

  #ringOut(command: Command, answered: () => Promise<SimulatedCall>): void {
    const { timeout_secs = USUAL_RING_SECONDS, answering_machine_detection: mode = "disabled" } = command;
    this.#origin = command;
    this.webhookUrl = command.webhook_url ?? this.webhookUrl;
    const detected = async (answerer: Answerer): Promise<void> => {
      for (const [type, fields] of detectionEvents(mode, answerer)) {
        if (!this.call.endedBy) await this.notify(type, { ...this.parties, ...fields });
      }
    };
    this.startRinging(timeout_secs, {
      began: () => this.reports.open([this.firstWebhook()]),
      answered,
      detected: mode === "disabled" ? undefined : detected,
    });
  }

  #transferTo(command: Command): void {
    const options = this.onward(command.from ?? this.to, command.to ?? "");
    const other = this.account.calls.add(new TelnyxLeg(this.account, this.exchange, options, "outgoing"));
    this.#transfer = other;
    other.ids.call_session_id = this.ids.call_session_id;
    other.clientState = command.target_leg_client_state;
    other.#ringOut(command, async () => {
      const reports = [other.#answer()];
      if (!this.call.endedBy) {
        this.#dependant = other;
        if (command.park_after_unbridge !== "self") other.#dependant = this;
        // The documents promise this event only to the new leg.
        reports.push(other.event("call.bridged", other.parties));
      }
      await other.reports.settle(other.options.reverseWebhooks ? reports.toReversed() : reports);
      return this.call;
    });
  }
}
