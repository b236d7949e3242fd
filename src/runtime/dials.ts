import { randomUUID } from "node:crypto";
import { FlowError, messageOf } from "../core/errors.ts";
import type { Flow } from "../core/flow.ts";
import type { AnsweredBy, CallDetails, Fact } from "../core/input.ts";
import { ANSWERED, DialStore, type StoredDial } from "../store/dial-store.ts";
import { whilePatient } from "../store/patience.ts";
import type { Draft } from "./run.ts";
import type { Placement, Runtime } from "./runtime.ts";

/** How long past its time an order is kept for a node that can start its flow. It holds personal data. */
export const ORDER_KEPT_MS = 24 * 3_600_000;

/** Why a placed call is being given up. */
export interface Miss {
  cause: string;
  callId?: string | undefined;
  /** Given when the phone may still be ringing, as opposed to the carrier having said that it is over. */
  hangUp?: (call: CallDetails) => Promise<void>;
}

export function verdictFact(verdict: AnsweredBy, correlationId: string, reason: string): Draft<Fact> {
  return { kind: "answered_by", verdict, id: "answered_by", source: "carrier", reason, correlationId };
}

/** Takes a placed call from its stored order to its run. Any node may do any step, and may do it again. */
export class Dials {
  readonly store: DialStore;
  readonly #runtime: Runtime;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
    this.store = new DialStore(runtime.services.db);
  }

  add(order: Omit<StoredDial, "callId" | "fate">, dueAt: number): Promise<void> {
    return this.#patiently(() => this.store.add(order, dueAt));
  }

  /** What an answered call's run starts with. Nothing if it has been given up, or has its run already. */
  async answered(
    id: string,
    callId: string,
  ): Promise<{ flow: Flow | undefined; placed: Placement } | undefined> {
    const order = await this.#patiently(() => this.store.decide(id, ANSWERED, callId));
    if (order?.fate !== ANSWERED) return undefined;
    return { flow: await this.#flowOf(order), placed: { runId: id, input: order.input } };
  }

  /** The order keeps a verdict that comes before the run. It is written first, so one side must see the other. */
  async answeredBy(id: string, verdict: AnsweredBy): Promise<void> {
    await this.#patiently(() => this.store.keepVerdict(id, verdict));
    await this.#journal(id, verdict);
  }

  /** The run exists, so the order goes. */
  async started(id: string): Promise<void> {
    const verdict = await this.store.verdictOf(id);
    if (verdict) await this.#journal(id, verdict);
    await this.store.remove(id);
  }

  /** The flow still gets a run, which ends at once, so that it can act on a call that nobody took. */
  async giveUp(id: string, { cause, callId, hangUp }: Miss): Promise<void> {
    const runtime = this.#runtime;
    const { log } = runtime.services;
    const order = await this.#patiently(() => this.store.decide(id, cause, callId));
    const flow = order && (await this.#flowOf(order));
    if (!flow) return;
    const { carrier, from, to, fate, input } = order;
    const call = { carrier, callId: order.callId ?? id, from, to };
    const started = await runtime.start(flow, call, { runId: id, input });
    if (fate === ANSWERED && !started) return this.started(id);

    // An answered call has no run only if its node died, or its stream ended, before one was stored.
    const ending = fate !== ANSWERED ? fate : hangUp ? "stream_lost" : "caller_hung_up";
    const { run, release } = started ?? (await runtime.take(id));
    const envelope = { id: "hangup", source: "carrier", reason: `Nobody took the call: ${ending}.` } as const;
    const correlationId = started?.first.input.correlationId ?? randomUUID();
    await run.record({ kind: "hangup", cause: ending, ...envelope, correlationId }).finally(release);
    if (started) log.info({ runId: id, cause: ending }, "Call ended.");
    if (order.callId) {
      await hangUp?.(call).catch((error: unknown) =>
        log.error({ callId: call.callId, error: messageOf(error) }, "Could not hang up."),
      );
    }
    await this.store.remove(id);
  }

  /** Settles the orders that their own nodes have not. */
  async sweep(hangUp: (call: CallDetails) => Promise<void>): Promise<void> {
    const { served, services } = this.#runtime;
    const { clock, log } = services;
    const listed = [...served.keys()].filter((name) => this.#runtime.lists(name));
    for (const { id, callId } of await this.store.unsettled(listed, clock.now())) {
      // With no call id, its node died while it was asking the carrier, and no callback has come since.
      await this.giveUp(id, { cause: callId ? "no_answer" : "failed", hangUp }).catch((error: unknown) =>
        log.error({ runId: id, error: messageOf(error) }, "An unanswered call was not recorded."),
      );
    }
    for (const { id, flow } of await this.store.removeDueBefore(clock.now() - ORDER_KEPT_MS))
      log.error({ runId: id, flow }, "Dropped a placed call's order, as no node could start its flow.");
  }

  async #journal(id: string, verdict: AnsweredBy): Promise<void> {
    const runtime = this.#runtime;
    if ((await runtime.store.load(id))?.snapshot.caller !== "present") return;
    const fact = verdictFact(verdict, randomUUID(), `The carrier's verdict: ${verdict}.`);
    await runtime.use(id, (run) => run.record(fact));
  }

  async #flowOf({ flow, flowVersion }: StoredDial): Promise<Flow | undefined> {
    if (!this.#runtime.lists(flow)) return undefined;
    return this.#patiently(() => this.#runtime.flowFor(flow, flowVersion ?? 0)).catch((error: unknown) =>
      error instanceof FlowError ? undefined : Promise.reject(error),
    );
  }

  #patiently<T>(work: () => Promise<T>): Promise<T> {
    return whilePatient(this.#runtime.services.clock, work);
  }
}
