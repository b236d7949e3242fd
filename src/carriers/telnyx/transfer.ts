import type { Log } from "../../host/log.ts";
import type { Finding, OtherLeg, Transfer } from "../transfer.ts";
import type { TelnyxRest } from "./rest.ts";
import type { TelnyxStreams } from "./streams.ts";
import { type TelnyxEvent, unansweredCause } from "./webhook.ts";

export interface TelnyxParts {
  rest: TelnyxRest;
  streams: TelnyxStreams;
  log: Log;
}

/** The leg that a `transfer` command rings. Only its webhooks name it, and they come in any order. */
export class TelnyxOtherLeg implements OtherLeg {
  readonly #transfer: Transfer;
  readonly #callId: string;
  readonly #parts: TelnyxParts;
  #legId: string | undefined;
  #over = false;
  #unwanted = false;
  /** It may be bridged, and hanging it up would then end the caller's call too. */
  #spared = false;
  /** It was taken for answered only because it outlived its ring time. */
  #presumed = false;

  constructor(transfer: Transfer, parts: TelnyxParts) {
    this.#transfer = transfer;
    this.#callId = transfer.line.call.details.callId;
    this.#parts = parts;
  }

  get begun(): boolean {
    return this.#legId !== undefined;
  }

  ring(): Promise<boolean> {
    const { id, to, seconds, line } = this.#transfer;
    // The default caller id is the call's `to`, which on a placed call is not our number.
    const from = line.call.dialId ? { from: line.call.details.from } : {};
    return this.#parts.rest.transfer(this.#callId, id, { to, timeout_secs: seconds, ...from });
  }

  /** `call.bridged` proves nothing: Telnyx lists it before `call.answered` or `call.hangup`. */
  async take(event: TelnyxEvent): Promise<void> {
    this.#legId = event.callId;
    if (event.type === "call.hangup") {
      this.#over = true;
      await this.#ended(event);
    } else if (this.#unwanted) await this.cancel();
    else if (event.type === "call.answered") this.#transfer.report("answered");
  }

  async cancel(): Promise<void> {
    if (this.#spared) return;
    this.#unwanted = true;
    if (!this.#legId || this.#over) return;
    this.#over = true;
    await this.#parts.rest.hangUp(this.#legId);
  }

  recall(): Promise<boolean> {
    const { dialId, serial } = this.#transfer.line.call;
    return this.#parts.streams.start(this.#callId, dialId, serial + 1);
  }

  async enquire(): Promise<Finding> {
    const { rest, log } = this.#parts;
    try {
      const caller = await rest.status(this.#callId);
      if (!caller.is_alive) return "caller_gone";
      const answered = await rest.answeredLegs(caller.call_session_id).catch(() => []);
      if (answered.some((leg) => leg !== caller.call_leg_id)) return "answered";
      // The caller's own answer shows that the log is there to be believed.
      if (answered.length > 0) return "no_answer";
      if (this.#legId) {
        this.#presumed = (await rest.status(this.#legId)).is_alive;
        return this.#presumed ? "answered" : "no_answer";
      }
    } catch (error) {
      log.error(
        { callId: this.#callId, error: (error as Error).message },
        "Telnyx did not say how a transfer went.",
      );
    }
    this.#spared = true;
    return "failed";
  }

  async #ended(event: TelnyxEvent): Promise<void> {
    const { rest } = this.#parts;
    // Had it been bridged, Telnyx would be ending the caller's call as well.
    if (this.#presumed) return rest.hangUp(this.#callId);
    if (!this.#transfer.ringing) return;
    const cause = event.payload.hangup_cause;
    // These come with the end of the caller's own call, and can overtake the news of it or of the answer.
    if (cause === "originator_cancel" || cause === "normal_clearing") {
      const caller = await rest.status(this.#callId).catch(() => undefined);
      const talked = cause === "normal_clearing" && event.payload.hangup_source === "callee";
      if (caller?.is_alive === false) return this.#transfer.report(talked ? "answered" : "caller_gone");
    }
    this.#transfer.report(unansweredCause(event));
  }
}
