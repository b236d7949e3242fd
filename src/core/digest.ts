import { hash } from "node:crypto";
import { isRecord } from "./json.ts";
import type { Snapshot } from "./snapshot.ts";

/** SHA-256 of a value's JSON, with each object's keys in order. */
export function digestOf(value: unknown): string {
  const text = JSON.stringify(value, (_, item: unknown) =>
    isRecord(item) ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1))) : item,
  );
  return hash("sha256", text);
}

/** The same value always gives the same id. */
export function uuidOf(value: unknown): string {
  return digestOf(value).replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, "$1-$2-$3-$4-$5");
}

/** Whether two values would be stored alike, but for the order of keys. */
export function sameJson(a: unknown, b: unknown): boolean {
  return a === b || digestOf(a ?? null) === digestOf(b ?? null);
}

/**
 * What a replay must reproduce at each step. Journals keep these hashes for ever, so the list of fields must
 * never change: one that a snapshot gains later stays out of it.
 */
export function stateHash({ status, value, context, turn, caller, effects, timers }: Snapshot): string {
  return digestOf({
    status,
    value,
    context,
    turn,
    caller,
    effects: Object.fromEntries(Object.entries(effects).map(([key, { input }]) => [key, input])),
    timers: Object.fromEntries(
      Object.entries(timers).map(([key, { event, dueAt }]) => [key, [event, dueAt]]),
    ),
  });
}
