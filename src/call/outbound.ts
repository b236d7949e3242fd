import { randomUUID } from "node:crypto";
import { messageOf } from "../core/errors.ts";
import type { Flow } from "../core/flow.ts";
import type { JsonObject } from "../core/json.ts";
import type { Cancel } from "../host/clock.ts";
import { Dials } from "../runtime/dials.ts";
import { hasPeer } from "../runtime/peers.ts";
import type { CallServices } from "./call.ts";
import type { AnsweredBy, CallDetails, Dial, Dialler, Unanswered } from "./carrier.ts";
import type { PlacedCall } from "./join.ts";

/** Past its ring time, for a carrier's word that may have been lost. */
export const DIAL_GRACE_MS = 15_000;
/** Ends the dial id of a call that will get a verdict. Every stream carries that id, even once the order is gone. */
const DETECTING = ".v";

export interface Order extends Omit<Dial, "id"> {
  flow: Flow;
  input: JsonObject;
  carrier: string;
  dialler: Dialler;
}

export class OrderNotStoredError extends Error {
  override name = "OrderNotStoredError";
}

interface Ringing {
  order: Order;
  placing: Promise<{ callId: string; waitMs: number }>;
  /** Set once the carrier has taken the call. */
  cancelDeadline?: Cancel;
}

/**
 * Placed calls, until they are answered. A run starts then, so that its timers do not count the ringing.
 * Their orders are in the database. This node only counts those that it placed, and keeps their deadlines.
 */
export class Outbound {
  readonly #services: CallServices;
  readonly #track: (work: Promise<void>) => void;
  readonly #dials: Dials;
  readonly #ringing = new Map<string, Ringing>();

  constructor(services: CallServices, track: (work: Promise<void>) => void) {
    this.#services = services;
    this.#track = track;
    this.#dials = new Dials(services.runtime);
  }

  get count(): number {
    return this.#ringing.size;
  }

  /** Some node has placed the call, and its run may not be stored yet. */
  async isPending(runId: string): Promise<boolean> {
    return (await this.#dials.store.among([runId])).length > 0;
  }

  /** Rejects with the reason if the call was not placed. */
  async place(order: Order): Promise<{ runId: string; callId: string }> {
    const id = randomUUID();
    const ringing: Ringing = { order, placing: this.#dial(id, order) };
    this.#ringing.set(id, ringing);
    try {
      const { callId, waitMs } = await ringing.placing;
      if (this.#ringing.has(id))
        ringing.cancelDeadline = this.#services.clock.after(waitMs, () => this.#cancel(id, "no_answer"));
      return { runId: id, callId };
    } catch (error) {
      this.#forget(id);
      throw error;
    }
  }

  answered(dialId: string, callId: string): PlacedCall {
    const id = runIdOf(dialId);
    this.#forget(id);
    return {
      awaitsVerdict: dialId.endsWith(DETECTING),
      claim: () => this.#dials.answered(id, callId),
      joined: () => this.#attempt(id, "An order is left to the sweep.", this.#dials.started(id)),
    };
  }

  answeredBy(dialId: string, verdict: AnsweredBy): Promise<void> {
    return this.#dials.answeredBy(runIdOf(dialId), verdict);
  }

  async unanswered(dialId: string, cause: Unanswered, callId: string): Promise<void> {
    await this.#dials.giveUp(runIdOf(dialId), { cause, callId });
    this.#forget(runIdOf(dialId));
  }

  /** Gives back the slots of calls that other nodes have settled. */
  async recount(): Promise<void> {
    const placed = [...this.#ringing].flatMap(([id, { cancelDeadline }]) => (cancelDeadline ? [id] : []));
    const left = new Set(placed.length > 0 ? await this.#dials.store.among(placed) : []);
    for (const id of placed) if (!left.has(id)) this.#forget(id);
  }

  async sweep(hangUp: (call: CallDetails) => Promise<void>): Promise<void> {
    await this.#dials.sweep(hangUp);
    await this.recount();
  }

  /** Lets the phone ring on wherever another node could take its answer. */
  async handOver(): Promise<void> {
    for (const flow of new Set([...this.#ringing.values()].map(({ order }) => order.flow))) {
      if (!(await hasPeer(this.#services.runtime, flow.name, flow.version).catch(() => false))) continue;
      for (const [id, { order }] of this.#ringing) if (order.flow === flow) this.#forget(id);
    }
  }

  close(): void {
    for (const id of this.#ringing.keys()) this.#cancel(id, "server_stopped");
  }

  async #dial(id: string, order: Order): Ringing["placing"] {
    const { clock, log } = this.#services;
    const { store } = this.#dials;
    const { to, from, ringMs, detectVoicemail, dialler, flow } = order;
    const dueAt = (): number => clock.now() + ringMs + DIAL_GRACE_MS;
    const warn = (message: string) => (error: unknown) =>
      log.warn({ runId: id, error: messageOf(error) }, message);
    const stored = { ...order, id, flow: flow.name, flowVersion: flow.version };
    await this.#dials.add(stored, dueAt()).catch((error: unknown) => {
      warn("An order was not stored.")(error);
      throw new OrderNotStoredError("The call was not placed, because the database did not take its order.");
    });
    const { callId, queuedMs = 0 } = await dialler
      .dial({ id: detectVoicemail ? id + DETECTING : id, to, from, ringMs, detectVoicemail })
      .catch(async (error: unknown) => {
        await store.remove(id).catch(warn("An order is left to the sweep."));
        throw error;
      });
    // The carrier's callbacks name the call too.
    await store.placed(id, callId, dueAt() + queuedMs).catch(warn("A placed call's id was not stored."));
    return { callId, waitMs: queuedMs + ringMs + DIAL_GRACE_MS };
  }

  #cancel(id: string, cause: string): void {
    const ringing = this.#ringing.get(id);
    if (!ringing) return;
    const hangUp = ({ callId }: CallDetails): Promise<void> => ringing.order.dialler.cancel(callId);
    const work = ringing.placing.then(({ callId }) => this.#dials.giveUp(id, { cause, callId, hangUp }));
    this.#attempt(
      id,
      "An unanswered call is left to the sweep.",
      work.finally(() => this.#forget(id)),
    );
  }

  #forget(id: string): void {
    this.#ringing.get(id)?.cancelDeadline?.();
    this.#ringing.delete(id);
  }

  #attempt(runId: string, complaint: string, work: Promise<void>): void {
    const { log } = this.#services;
    this.#track(work.catch((error: unknown) => log.warn({ runId, error: messageOf(error) }, complaint)));
  }
}

function runIdOf(dialId: string): string {
  return dialId.replace(DETECTING, "");
}
