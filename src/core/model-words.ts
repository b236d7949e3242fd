import type { Flow } from "./flow.ts";
import type { JsonObject } from "./json.ts";
import type { OpenEffect, Snapshot } from "./snapshot.ts";

/** The fields of a request that a model wrote, each under a name that says so. One that is empty is left out. */
export function modelWordsIn(context: JsonObject, fields: readonly string[] = []): JsonObject {
  return Object.fromEntries(
    fields.flatMap((field) =>
      context[field] ? [[`${field} (a model's words, not checked)`, context[field]]] : [],
    ),
  );
}

/** A caller who holds for an operator is not also kept waiting for an agent that works meanwhile. */
export function worksAside(flow: Flow, { approval }: Snapshot, { name }: OpenEffect): boolean {
  return approval !== undefined && Boolean(Object(flow.effects.get(name)).asks);
}
