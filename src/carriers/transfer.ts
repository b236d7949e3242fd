import type { Finding, TransferOrder, TransferOutcome, Unanswered } from "../call/carrier.ts";
import type { Cancel } from "../host/clock.ts";
import type { CarrierServices } from "./carrier.ts";
import type { Admission } from "./dialect.ts";
import { mayHaveActed } from "./requests.ts";
import { ringSeconds } from "./ringing.ts";

/** Twilio may ring for five seconds more than it was asked to, and its callback must still arrive. */
export const TRANSFER_GRACE_MS = 10_000;
export const RETURN_DEADLINE_MS = 10_000;

/** One carrier's side of one transfer. */
export interface OtherLeg {
  /** It rings in place of the stream, and whoever is told of its failure asks for the next one in their reply. */
  readonly endsStream: boolean;
  /** Gives false if the caller's call is over. */
  ring(): Promise<boolean>;
  /** Whether something shows that the carrier has acted on `ring`. */
  readonly begun: boolean;
  /** Asks the carrier what has happened, when no callback has said. Never rejects. */
  enquire(): Promise<Finding>;
  /** Ends the other leg, now or as soon as it is known. */
  cancel(): Promise<void>;
  /** Has the carrier open a new stream for the caller. Gives false if it cannot. */
  recall(): Promise<boolean>;
}

/** The caller's side. */
export interface WaitingLine {
  readonly call: Admission;
  /** It has a stream. */
  readonly streaming: boolean;
  streamEnded(cause: "stream_lost"): void;
  /** After a failure, a line that has no stream by now is lost. */
  settle(finding: Finding): void;
}

/** One attempt to join a caller to someone else, from the first ring until the caller is placed again. */
export class Transfer {
  readonly key: string;
  readonly line: WaitingLine;
  readonly to: string;
  readonly seconds: number;
  readonly #services: CarrierServices;
  readonly #leg: OtherLeg;
  readonly #rung: boolean;
  /** Of the stream that the line had when this began. */
  readonly #serial: number;
  /** Set once the other leg has failed, while the caller is being brought back. */
  #failure: Unanswered | undefined;
  #settled = false;
  #cancelDeadline: Cancel | undefined;

  constructor(
    line: WaitingLine,
    { key, to, ringMs, rung }: TransferOrder,
    otherLeg: (transfer: Transfer) => OtherLeg,
    services: CarrierServices,
  ) {
    this.line = line;
    this.key = key;
    this.to = to;
    this.#rung = rung;
    this.#serial = line.call.serial;
    this.seconds = ringSeconds(ringMs);
    this.#services = services;
    this.#leg = otherLeg(this);
  }

  get ringing(): boolean {
    return !this.#settled && !this.#failure;
  }

  async start(): Promise<void> {
    // The call has a stream again, so its ringing is over or never began, and no callback is to come.
    if (this.#rung && this.#leg.endsStream) return this.#enquire();
    this.#deadline(this.seconds * 1000 + TRANSFER_GRACE_MS, () => void this.#enquire());
    if (this.#rung) return;
    try {
      if (!(await this.#leg.ring())) this.report("caller_gone");
    } catch (error) {
      this.#warn("The request for a transfer failed.", error);
      if (!(mayHaveActed(error) && this.#leg.begun)) this.report("failed");
    }
  }

  /** What this node has found out. The first report stands, unless the caller then leaves. */
  report(finding: Finding, told = false): void {
    if (this.#settled) return;
    if (finding === "caller_gone") {
      this.#settle(finding);
      void this.#cancelLeg();
    } else if (!this.ringing) return;
    else if (finding === "answered" || finding === "out_of_reach") this.#settle(finding);
    else void this.#bringBack(finding, told);
  }

  /** The outcome that the journal has, from this node or another. It outweighs what was found here. */
  told(outcome: TransferOutcome): void {
    if (outcome === "answered") this.#settle(outcome);
    else this.report(outcome, true);
  }

  /** Leaves it to whichever node its callbacks reach. */
  abandon(): void {
    this.#settle("failed");
  }

  streamCame(): void {
    if (this.#failure) this.#settle(this.#failure);
  }

  async #enquire(): Promise<void> {
    this.#warn("No callback told how a transfer went, so the carrier is being asked.");
    this.report(await this.#leg.enquire());
  }

  async #bringBack(failure: Unanswered, told: boolean): Promise<void> {
    const { line } = this;
    const onItsWay = told && this.#leg.endsStream;
    this.#failure = failure;
    this.#cancelDeadline?.();
    // On a busy line the news can beat the old stream's `stop`.
    if (onItsWay && !this.#rung && line.call.serial === this.#serial) line.streamEnded("stream_lost");
    if (!told) await this.#journal(failure);
    if (!this.#settled) await this.#cancelLeg();
    if (this.#settled || line.streaming) return this.#settle(failure);
    this.#deadline(RETURN_DEADLINE_MS, () => this.#giveUp(failure));
    if (onItsWay) return;
    const recalled = await this.#leg.recall().catch((error: unknown) => {
      this.#warn("The request for a new stream failed.", error);
      return mayHaveActed(error);
    });
    if (!recalled) this.#giveUp(failure);
  }

  /** Before the caller is recalled, as the new stream may reach another node. */
  async #journal(failure: Unanswered): Promise<void> {
    const { carrier, callId } = this.line.call.details;
    await this.#services.switchboard
      .transferEnded(carrier, callId, this.key, failure)
      .catch((error: unknown) => this.#warn("A transfer's outcome was not journalled.", error));
  }

  #giveUp(failure: Unanswered): void {
    if (!this.#settled) this.#warn("The caller did not come back to this node from a transfer.");
    this.#settle(failure);
  }

  #cancelLeg(): Promise<void> {
    return this.#leg.cancel().catch((error: unknown) => this.#warn("Could not end the other leg.", error));
  }

  #settle(finding: Finding): void {
    if (this.#settled) return;
    this.#settled = true;
    this.#cancelDeadline?.();
    this.line.settle(finding);
  }

  #deadline(ms: number, passed: () => void): void {
    this.#cancelDeadline = this.#services.clock.after(ms, passed);
  }

  #warn(message: string, error?: unknown): void {
    const { callId } = this.line.call.details;
    this.#services.log.warn(
      { callId, ...(error !== undefined && { error: (error as Error).message }) },
      message,
    );
  }
}
