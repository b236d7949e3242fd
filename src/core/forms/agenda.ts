import type { JsonObject } from "../json.ts";
import { BLANK, cleared, type Draft, expired, type Given, merged, offerFields } from "./draft.ts";
import type { RequestDefinition } from "./form.ts";
import type { Item, Memory } from "./memory.ts";
import { needOf, settled } from "./progress.ts";

export const MAX_REQUESTS = 8;

export type Requests = ReadonlyMap<string, RequestDefinition>;

/** What a request's action has given. */
export interface Asked extends Given {
  /** A new request has one too, so that two regions which both take the event do not make two of it. */
  id: string;
  isNew: boolean;
  first: boolean;
  /** The read-back had played to its end. */
  heard: boolean;
}

export function formOf(requests: Requests, { kind }: Pick<Item, "kind">): RequestDefinition {
  return requests.get(kind) as RequestDefinition;
}

export function currentOf({ agenda, current }: Memory): Item | undefined {
  return agenda.find(({ id }) => id === current);
}

export function plannedOf({ agenda, plan }: Memory): Item[] {
  return agenda.filter((item) => plan.some(({ id }) => id === item.id));
}

/** What the open question or read-back is about. */
export function inHand(memory: Memory): Item[] {
  return memory.current ? memory.agenda.filter(({ id }) => id === memory.current) : plannedOf(memory);
}

/** The requests that an action which names none may mean. */
export function likely(memory: Memory, kind: string): Item[] {
  const [near, all] = [inHand(memory), memory.agenda].map((items) => items.filter((it) => it.kind === kind));
  return near?.length ? near : (all ?? []);
}

export function changed(
  memory: Memory,
  items: readonly Pick<Item, "id">[],
  change: (item: Item) => Item,
): Memory {
  return {
    ...memory,
    agenda: memory.agenda.map((it) => (items.some(({ id }) => id === it.id) ? change(it) : it)),
  };
}

export function without(memory: Memory, items: readonly Pick<Item, "id">[]): Memory {
  const agenda = memory.agenda.filter((it) => !items.some(({ id }) => id === it.id));
  return { ...memory, agenda, served: true };
}

export function withAsked(
  requests: Requests,
  memory: Memory,
  kind: string,
  asked: Asked,
  confirming?: string,
): Memory {
  const known = memory.agenda.find(({ id }) => id === asked.id);
  const serial = memory.serial + (known ? 0 : 1);
  const before: Item = known ?? {
    ...BLANK,
    id: asked.id,
    kind,
    waited: memory.agenda.length > 0 || undefined,
  };
  const isCurrent = before.id === memory.current;
  const item: Item = {
    ...before,
    ...merged(formOf(requests, before), before, asked, isCurrent ? confirming : undefined),
    changing: undefined,
    waited: isCurrent ? undefined : before.waited,
  };
  const others = memory.agenda.filter((it) => it !== known);
  if (asked.first && others.length > 0) {
    const suspended = others.map((it): Item => ({ ...it, waited: true }));
    return { ...memory, serial, agenda: [{ ...item, alone: true, waited: undefined }, ...suspended] };
  }
  return {
    ...memory,
    serial,
    agenda: known ? memory.agenda.map((it) => (it === known ? item : it)) : [...others, item],
  };
}

/** The requests at the front of the agenda that are agreed to together. */
export function batchOf({ agenda }: Memory): Item[] {
  const apart = agenda.findIndex(({ alone }) => alone);
  return apart < 0 ? agenda : agenda.slice(0, Math.max(1, apart));
}

/** Chooses the request to ask about. With none, the batch is ready to be read back. */
export function advanced(requests: Requests, before: Memory, context: JsonObject): Memory {
  const memory = changed(before, batchOf(before), (it) => ({
    ...it,
    ...settled(formOf(requests, it), it, context),
  }));
  const current = batchOf(memory).find((it) => it.changing || needOf(formOf(requests, it), it));
  return { ...memory, current: current?.id ?? null, plan: [], confirming: null };
}

/** After its write was declined, the caller chooses among fresh offers, or else says what to change. */
export function declined(form: RequestDefinition, item: Item): Item {
  const last = offerFields(form).at(-1);
  return last
    ? { ...item, ...cleared(form, expired(item), last, { wanted: true }) }
    : { ...item, changing: true };
}

/** Only what the caller said is kept when the agenda's state is left, as the next to be verified may be another. */
export function setAside(requests: Requests, memory: Memory): Memory {
  const bare = (item: Item): Item => {
    const form = formOf(requests, item);
    const fromRecords = [...offerFields(form), ...Object.keys(form.among ?? {})];
    const { values, notes } = fromRecords.reduce<Draft>((draft, field) => cleared(form, draft, field), item);
    const kept = Object.entries(notes).map(([field, { batch: _, doubt: __, ...note }]) => [field, note]);
    return { ...item, values, notes: Object.fromEntries(kept) };
  };
  return {
    ...memory,
    agenda: memory.agenda.map(bare),
    current: null,
    plan: [],
    confirming: null,
    served: false,
  };
}
