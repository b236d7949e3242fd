import type { Flow } from "../core/flow.ts";
import { EXPIRED } from "../core/forms/actions.ts";
import { MEMORY, memoryOf } from "../core/forms/memory.ts";
import { isRecord, type JsonObject } from "../core/json.ts";
import type { Snapshot } from "../core/snapshot.ts";
import { hasForms } from "./authored.ts";

/** A snapshot without its counters and ids, which never repeat and decide nothing. Equal parts get equal numbers. */
export interface Fingerprint {
  /** All but the context. */
  control: number;
  fields: Record<string, number | undefined>;
}

/** With keys in order, and without serials or notes that say nothing. */
function tidied(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(tidied);
  if (!isRecord(value)) return value;
  const entries = Object.keys(value)
    .sort()
    .map((key) => [key, tidied(value[key])] as const);
  return Object.fromEntries(entries.filter(([, it]) => !isRecord(it) || Object.keys(it).length > 0));
}

/** What forms keep, with a request known by its place on the agenda and an offer by its content. */
function formsOf(context: JsonObject): unknown {
  const { serial: _, timers: __, notes, agenda, current, plan, served, ...rest } = memoryOf(context);
  const placeOf = (id: string | null): number => agenda.findIndex((it) => it.id === id);
  const bare = (all: (typeof notes)[string]): object =>
    Object.fromEntries(
      Object.entries(all).map(([field, { batch, ...note }]) => [
        field,
        batch
          ? { ...note, batch: [batch.params, batch.expired, batch.offers.map((it) => it.content)] }
          : note,
      ]),
    );
  return tidied({
    ...rest,
    // It is read only once the agenda is empty, and emptying it sets it.
    served: served && agenda.length === 0,
    notes: Object.fromEntries(Object.entries(notes).map(([name, it]) => [name, bare(it)])),
    agenda: agenda.map((it) => ({ ...it, id: 0, notes: bare(it.notes) })),
    current: placeOf(current),
    plan: plan.map((it) => ({ ...it, id: placeOf(it.id) })),
  });
}

export class Fingerprints {
  readonly #flow: Flow;
  readonly #hasForms: boolean;
  readonly #numbers = new Map<string, number>();
  /** Starting over is otherwise a way back to where the search began, and when it is allowed makes no difference. */
  readonly #restartsMatter: boolean;

  constructor(flow: Flow) {
    this.#flow = flow;
    this.#hasForms = hasForms(flow);
    this.#restartsMatter = flow.invariants.some((it) => "after" in it || "atMostOnce" in it);
  }

  /** `beside` is whatever else the search remembers of the call. */
  of(snapshot: Snapshot, beside: object): Fingerprint {
    const { context } = snapshot;
    const { forms = {} } = this.#flow.definition;
    const fields: Record<string, number> = {};
    for (const field of Object.keys(context)) {
      const isMemory = field === MEMORY && this.#hasForms;
      const value = isMemory
        ? formsOf(context)
        : Object.hasOwn(forms, field)
          ? tidied(context[field])
          : context[field];
      fields[field] = this.#numberOf(value);
    }
    return { control: this.#numberOf([this.#controlOf(snapshot), Object.keys(context), beside]), fields };
  }

  #controlOf(snapshot: Snapshot): unknown[] {
    const { status, value, history, caller, locale, past, parting, consents = [] } = snapshot;
    // Only a caller can start over, which reads it again.
    const opening = this.#flow.calls ? snapshot.opening : undefined;
    const effects = Object.values(snapshot.effects).map(({ name, invokeId, input, detached, saga }) => [
      invokeId,
      // A look-up for offers is also given the whole context, which its outcomes do not see.
      Object(this.#flow.effects.get(name)).looksUp ? Object(input).params : input,
      detached,
      saga && [saga.step, saga.outputs, saga.failure],
    ]);
    // Each batch of offers that is held has its timer, and any other does nothing.
    const timers = Object.values(snapshot.timers).filter(({ event }) => event.type !== EXPIRED);
    return [
      [status, value, history, caller, locale, past, opening, snapshot.identities?.at(-1)],
      snapshot.heard?.turn === snapshot.turn,
      parting && [parting.kind, parting.aside, parting.kind === "transfer" ? parting.target : parting.cause],
      effects,
      timers.map(({ id, event, dueAt, correlationId }, at) => [
        [id, event, dueAt],
        correlationId === timers[at - 1]?.correlationId,
      ]),
      // A consent's values are those of the context for as long as it holds.
      consents.map(({ action, effects, inputs, values }) => [
        [action, effects, inputs],
        Object.entries(values).filter(([path]) => !path.startsWith(`${MEMORY}.`)),
      ]),
      this.#restartsMatter && [
        snapshot.restartsLeft,
        snapshot.restartsLeft !== 0 && snapshot.answered?.toSorted(),
      ],
    ];
  }

  #numberOf(value: unknown): number {
    const text = JSON.stringify(value);
    const known = this.#numbers.get(text);
    if (known !== undefined) return known;
    this.#numbers.set(text, this.#numbers.size);
    return this.#numbers.size - 1;
  }
}
