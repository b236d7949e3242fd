import type { Refusal } from "../../call/carrier.ts";
import type { Cancel } from "../../host/clock.ts";
import { Recent } from "../../host/recent.ts";
import type { CarrierServices } from "../carrier.ts";
import { REMEMBERED } from "../lines.ts";
import { mayHaveActed, mayPass } from "../requests.ts";
import { OVERFLOW_RING_SECONDS } from "../ringing.ts";
import type { OverflowLegState, TurnedAwayState } from "./client-state.ts";
import type { TelnyxRest } from "./rest.ts";
import type { TelnyxTransfers } from "./transfer.ts";
import type { TelnyxEvent } from "./webhook.ts";

/** How long each stage may take, should the webhook that ends it never come. */
export const STAGE_MS = 30_000;

interface Known {
  /** The leg that rings the overflow number. */
  legId?: string | undefined;
  cancelWait?: Cancel;
}

/**
 * Callers who are turned away: answer, ring the overflow number if there is one, speak, hang up. The client
 * state holds all that the next stage needs, so any node can take any webhook, and command ids absorb repeats.
 */
export class TelnyxOverflow {
  readonly #rest: TelnyxRest;
  readonly #transfers: TelnyxTransfers;
  readonly #services: CarrierServices;
  readonly #calls = new Recent<string, Known>(REMEMBERED);

  constructor(rest: TelnyxRest, transfers: TelnyxTransfers, services: CarrierServices) {
    this.#rest = rest;
    this.#transfers = transfers;
    this.#services = services;
  }

  /** For a call that still rings. No deadline is set: another node's answer, with a stream, may have come first. */
  answer(callId: string, refusal: Refusal): Promise<void> {
    return this.#rest.answerToTurnAway(callId, { role: "turned_away", ...refusal });
  }

  /** For one that was answered with a stream. Its loss now brings no other, so a failure must end the call. */
  async fromStream(callId: string, refusal: Refusal): Promise<void> {
    await this.#rest.stopStream(callId, { role: "turned_away", ...refusal });
    await this.#begin(callId, refusal).catch((error: Error) => this.#complain(callId, error));
  }

  async take(event: TelnyxEvent, state: TurnedAwayState | OverflowLegState): Promise<void> {
    const { type, callId } = event;
    if (state.role === "overflow_leg") return this.#legEvent(event, state);
    if (type === "call.answered") return this.#begin(callId, state);
    if (type === "call.speak.ended") return this.#rest.hangUp(callId);
    if (type !== "call.hangup") return;
    const { legId, cancelWait } = this.#calls.get(callId) ?? {};
    cancelWait?.();
    this.#calls.delete(callId);
    if (legId) await this.#rest.hangUp(legId);
  }

  async #legEvent({ type, callId: legId }: TelnyxEvent, leg: OverflowLegState): Promise<void> {
    const known = this.#known(leg.call);
    known.legId = type === "call.hangup" ? undefined : legId;
    // After a conversation Telnyx has ended the caller's call too, and there is nobody to speak to.
    if (type === "call.hangup") return this.#speak(leg.call, leg);
    if (type !== "call.answered") return;
    known.cancelWait?.();
    // The caller may have left meanwhile, and the news gone to another node.
    if (!(await this.#rest.status(leg.call)).is_alive) await this.#rest.hangUp(legId);
  }

  async #begin(callId: string, refusal: Refusal): Promise<void> {
    const { text, locale, overflow: to } = refusal;
    if (!to) return this.#speak(callId, refusal);
    this.#atLatest(callId, async () => {
      // A call that may be bridged is left alone.
      if ((await this.#transfers.enquire(callId)) === "no_answer") await this.#speak(callId, refusal);
    });
    const leg = { role: "overflow_leg", call: callId, text, locale } as const;
    try {
      await this.#rest.overflow(leg, { to, timeout_secs: OVERFLOW_RING_SECONDS });
    } catch (error) {
      if (mayHaveActed(error)) throw error;
      this.#complain(callId, error as Error);
      await this.#speak(callId, refusal);
    }
  }

  async #speak(callId: string, { text, locale }: Refusal): Promise<void> {
    this.#atLatest(callId, () => this.#rest.hangUp(callId));
    try {
      if (!(await this.#rest.speak(callId, text, locale))) this.#known(callId).cancelWait?.();
    } catch (error) {
      if (mayPass(error)) throw error;
      this.#complain(callId, error as Error);
      await this.#rest.hangUp(callId);
    }
  }

  #atLatest(callId: string, act: () => Promise<void>): void {
    const known = this.#known(callId);
    known.cancelWait?.();
    known.cancelWait = this.#services.clock.after(
      STAGE_MS,
      () => void act().catch((error: Error) => this.#complain(callId, error)),
    );
  }

  #known(callId: string): Known {
    const known = this.#calls.get(callId) ?? {};
    this.#calls.set(callId, known);
    return known;
  }

  #complain(callId: string, { message }: Error): void {
    this.#services.log.error({ callId, error: message }, "A command for a caller who is turned away failed.");
  }
}
