import { randomUUID } from "node:crypto";
import { messageOf } from "../core/errors.ts";
import type { Flow } from "../core/flow.ts";
import type { JsonObject } from "../core/json.ts";
import type { Cancel } from "../host/clock.ts";
import type { CallServices } from "./call.ts";
import type { AnsweredBy, Dial, Dialler } from "./carrier.ts";
import type { CallPlan } from "./join.ts";

/** Past its ring time, for a carrier's word that may have been lost. */
export const DIAL_GRACE_MS = 15_000;

export interface Order extends Omit<Dial, "id"> {
  flow: Flow;
  input: JsonObject;
  carrier: string;
  dialler: Dialler;
}

interface Ringing {
  order: Order;
  placing: Promise<{ callId: string }>;
  verdict: Promise<AnsweredBy> | undefined;
  cancelDeadline: Cancel;
}

/** Placed calls, until they are answered. A run starts then, so that its timers do not count the ringing. */
export class Outbound {
  readonly #services: CallServices;
  readonly #track: (work: Promise<void>) => void;
  readonly #ringing = new Map<string, Ringing>();
  /** Those that have been given up, and still count as ringing until their runs are stored. */
  readonly #leaving = new Set<string>();
  readonly #answered = new Set<string>();
  readonly #verdicts = new Map<string, (verdict: AnsweredBy) => void>();

  constructor(services: CallServices, track: (work: Promise<void>) => void) {
    this.#services = services;
    this.#track = track;
  }

  get count(): number {
    return this.#ringing.size;
  }

  /** The call has been placed and is not over, although its run may not be stored yet. */
  isPending(runId: string): boolean {
    return this.#ringing.has(runId) || this.#answered.has(runId);
  }

  /** Rejects with the carrier's reason if the call was not placed. */
  async place(order: Order): Promise<{ runId: string; callId: string }> {
    const { to, from, ringMs, detectVoicemail, dialler } = order;
    const id = randomUUID();
    const verdict = detectVoicemail
      ? new Promise<AnsweredBy>((resolve) => this.#verdicts.set(id, resolve))
      : undefined;
    const placing = dialler.dial({ id, to, from, ringMs, detectVoicemail });
    const ringing: Ringing = { order, placing, verdict, cancelDeadline: () => {} };
    this.#ringing.set(id, ringing);
    try {
      const { callId, queuedMs = 0 } = await placing;
      if (this.#ringing.has(id) && !this.#leaving.has(id)) {
        const waitMs = queuedMs + ringMs + DIAL_GRACE_MS;
        ringing.cancelDeadline = this.#services.clock.after(waitMs, () => this.giveUp(id, "no_answer", true));
      }
      return { runId: id, callId };
    } catch (error) {
      this.#take(id);
      this.forget(id);
      throw error;
    }
  }

  /** Gives nothing for a call that this process did not place, or has given up. */
  answered(id: string): CallPlan | undefined {
    const ringing = this.#take(id);
    const { order, verdict } = ringing ?? {};
    if (ringing) this.#answered.add(id);
    return order && { flow: order.flow, placed: { runId: id, input: order.input, verdict } };
  }

  answeredBy(id: string, verdict: AnsweredBy): void {
    this.#verdicts.get(id)?.(verdict);
  }

  /** The call is over. */
  forget(id: string): void {
    this.#answered.delete(id);
    this.#verdicts.delete(id);
  }

  /** The flow still gets a run, which ends at once, so that it can act on a call that nobody took. */
  giveUp(id: string, cause: string, stillUp: boolean): void {
    const ringing = this.#ringing.get(id);
    if (!ringing || this.#leaving.has(id)) return;
    ringing.cancelDeadline();
    this.#leaving.add(id);
    this.forget(id);
    this.#track(
      this.#record(id, ringing, cause, stillUp)
        .catch((error: unknown) =>
          this.#services.log.error(
            { runId: id, error: messageOf(error) },
            "An unanswered call was not recorded.",
          ),
        )
        .finally(() => {
          this.#ringing.delete(id);
          this.#leaving.delete(id);
        }),
    );
  }

  close(): void {
    for (const id of this.#ringing.keys()) this.giveUp(id, "server_stopped", true);
  }

  #take(id: string): Ringing | undefined {
    if (this.#leaving.has(id)) return undefined;
    const ringing = this.#ringing.get(id);
    ringing?.cancelDeadline();
    this.#ringing.delete(id);
    return ringing;
  }

  async #record(id: string, ringing: Ringing, cause: string, stillUp: boolean): Promise<void> {
    const { runtime, log } = this.#services;
    const { flow, input, carrier, dialler, from, to } = ringing.order;
    const { callId } = await ringing.placing;
    if (stillUp) {
      await dialler
        .cancel(callId)
        .catch((error: unknown) => log.error({ callId, error: messageOf(error) }, "Could not hang up."));
    }
    const started = await runtime.start(flow, { carrier, callId, from, to }, { runId: id, input });
    const envelope = { id: "hangup", source: "carrier", reason: `Nobody took the call: ${cause}.` } as const;
    await started?.run.report({
      kind: "hangup",
      cause,
      ...envelope,
      correlationId: started.first.input.correlationId,
    });
    started?.release();
    log.info({ runId: id, cause }, "Call ended.");
  }
}
