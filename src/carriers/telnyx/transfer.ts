import type { Finding, TransferOutcome } from "../../call/carrier.ts";
import type { Log } from "../../host/log.ts";
import { Recent } from "../../host/recent.ts";
import { type Lines, REMEMBERED } from "../lines.ts";
import type { OtherLeg, Transfer } from "../transfer.ts";
import type { OtherLegState } from "./client-state.ts";
import type { TelnyxRest } from "./rest.ts";
import type { TelnyxStreams } from "./streams.ts";
import { type TelnyxEvent, unansweredCause } from "./webhook.ts";

export interface TelnyxParts {
  rest: TelnyxRest;
  streams: TelnyxStreams;
  log: Log;
}

/** What this node has heard of the leg that a `transfer` command rings. Only its webhooks name it. */
interface Leg {
  id?: string;
  over?: boolean;
  unwanted?: boolean;
  /** It may be bridged, and hanging it up would then end the caller's call too. */
  spared?: boolean;
  /** It was taken for answered only because it outlived its ring time. */
  presumed?: boolean;
}

/** Transfers by the `transfer` command. The other leg's webhooks come in any order, and to any node. */
export class TelnyxTransfers {
  readonly #parts: TelnyxParts;
  /** Kept after their transfers have settled, because a leg may only then be heard of. */
  readonly #legs = new Recent<string, Leg>(REMEMBERED);

  constructor(parts: TelnyxParts) {
    this.#parts = parts;
  }

  otherLeg({ key, to, seconds, line }: Transfer): OtherLeg {
    const { rest, streams } = this.#parts;
    const { details, dialId } = line.call;
    const { callId } = details;
    const leg = this.#leg(callId, key);
    // The default caller id is the call's `to`, which on a placed call is not our number.
    const params = { to, timeout_secs: seconds, ...(dialId && { from: details.from }) };
    return {
      endsStream: false,
      ring: () => rest.transfer({ role: "other_leg", call: callId, transfer: key, dial: dialId }, params),
      get begun() {
        return leg.id !== undefined;
      },
      enquire: async () => {
        const finding = await this.enquire(callId, leg);
        leg.spared = finding === "out_of_reach";
        return leg.spared ? "failed" : finding;
      },
      cancel: () => this.#cancel(leg),
      recall: () => streams.start(callId, dialId, line.call.serial + 1),
    };
  }

  /** One of the other leg's webhooks. */
  async take(event: TelnyxEvent, { call, transfer, dial }: OtherLegState, lines: Lines): Promise<void> {
    const { rest, streams } = this.#parts;
    const leg = this.#leg(call, transfer);
    leg.id = event.callId;
    leg.over ||= event.type === "call.hangup";
    // Had it been bridged, Telnyx would be ending the caller's call as well.
    if (leg.over && leg.presumed) return rest.hangUp(call);
    if (leg.unwanted) await this.#cancel(leg);
    const outcome = lines.hasDeparted(call) ? undefined : await this.#outcomeIn(event, call);
    const standing = await lines.transferEnded(call, transfer, outcome);
    if (!standing || standing.outcome === "answered" || !(standing.outcome || standing.over)) return;
    // Another node may have spared it, and `failed` is what that node journals.
    if (standing.outcome !== "failed" || event.type === "call.initiated") await this.#cancel(leg);
    if (!standing.over && standing.lostSerial !== undefined)
      await streams.tryStart(call, dial, standing.lostSerial + 1);
  }

  async enquire(callId: string, leg: Leg = {}): Promise<Finding> {
    const { rest, log } = this.#parts;
    try {
      const caller = await rest.status(callId);
      if (!caller.is_alive) return "caller_gone";
      const answered = await rest.answeredLegs(caller.call_session_id).catch(() => []);
      if (answered.some((it) => it !== caller.call_leg_id)) return "answered";
      // The caller's own answer shows that the log is there to be believed.
      if (answered.length > 0) return "no_answer";
      if (leg.id) {
        leg.presumed = (await rest.status(leg.id)).is_alive;
        return leg.presumed ? "answered" : "no_answer";
      }
    } catch (error) {
      log.error({ callId, error: (error as Error).message }, "Telnyx did not say how a transfer went.");
    }
    return "out_of_reach";
  }

  #leg(callId: string, key: string): Leg {
    const leg = this.#legs.get(`${callId} ${key}`) ?? {};
    this.#legs.set(`${callId} ${key}`, leg);
    return leg;
  }

  async #cancel(leg: Leg): Promise<void> {
    if (leg.spared) return;
    leg.unwanted = true;
    if (leg.id && !leg.over) await this.#parts.rest.hangUp(leg.id);
  }

  /** `call.bridged` proves nothing: Telnyx lists it before `call.answered` or `call.hangup`. */
  async #outcomeIn(event: TelnyxEvent, callId: string): Promise<TransferOutcome | undefined> {
    if (event.type !== "call.hangup") return event.type === "call.answered" ? "answered" : undefined;
    const cause = event.payload.hangup_cause;
    // These come with the end of the caller's own call, and can overtake the news of it or of the answer.
    if (cause === "originator_cancel" || cause === "normal_clearing") {
      const caller = await this.#parts.rest.status(callId).catch(() => undefined);
      const talked = cause === "normal_clearing" && event.payload.hangup_source === "callee";
      if (caller?.is_alive === false) return talked ? "answered" : "caller_gone";
    }
    return unansweredCause(event);
  }
}
