import type { Json, JsonObject } from "./json.ts";
import type { Language } from "./language.ts";
import { readBackOf } from "./values/params.ts";
import type { Params, Value } from "./values/value.ts";
import type { ActionView, View } from "./view.ts";

/** How far the caller has keyed their way through an action's fields, and through the list of one of them. */
export interface Walk {
  action?: string;
  /** For each field so far. One that was skipped is undefined. */
  given: readonly (Json | undefined)[];
  page: number;
}

export const NO_WALK: Walk = { given: [], page: 0 };

/** One thing to key in: a param, or a part of one that is a record. */
export interface Stop {
  path: readonly string[];
  name: string;
  value: Value;
}

export interface Entry {
  action: ActionView;
  stops: Stop[];
  stop: Stop;
}

export interface Page {
  items: NonNullable<Value["menu"]>["items"];
  /** The key for the next page, when there are several. After the last comes the first. */
  more: string | undefined;
}

export function pageOf(value: Value, page: number, language: Language): Page | undefined {
  const options = value.kind === "choice" ? value.options : undefined;
  const all = value.menu?.items ?? options?.map((raw) => ({ raw, words: readBackOf(value, raw, language) }));
  if (!all) return undefined;
  // Star skips an optional value, so its list must leave 9 free.
  const size = value.menu?.pageSize ?? (value.optional && all.length > 9 ? 8 : 9);
  const pages = Math.ceil(all.length / size);
  const first = (page % pages) * size;
  return { items: all.slice(first, first + size), more: pages === 1 ? undefined : size < 9 ? "9" : "*" };
}

/** Nothing if a field that is needed cannot be keyed. */
export function stopsIn(params: Params, within: readonly string[] = []): Stop[] | undefined {
  const stops = Object.entries(params).map(([name, value]) => {
    const path = [...within, name];
    const own = value.fields
      ? stopsIn(value.fields, path)
      : value.keypad || value.menu
        ? [{ path, name, value }]
        : undefined;
    return own ?? (value.optional && []);
  });
  return stops.every((it) => it !== undefined) ? stops.flat() : undefined;
}

function keyedFields({ params, form }: ActionView): Params {
  if (!form) return params;
  return Object.fromEntries(Object.entries(params).filter(([name]) => name === form.asking));
}

/**
 * Where keys go: to the action that the caller has begun, or the field that a form asks for, or else the first
 * action that can be keyed, with one of a single field before any other. A secret's go nowhere else.
 */
export function entryOf(view: View, { action: begun, given }: Walk = NO_WALK): Entry | undefined {
  const entries = view.actions.flatMap((action): Entry[] => {
    if (begun ? action.name !== begun : action.key !== undefined) return [];
    if (view.secret && !Object.values(action.params).some(({ secret }) => secret)) return [];
    const stops = stopsIn(keyedFields(action)) ?? [];
    const stop = stops[given.length];
    return stop ? [{ action, stops, stop }] : [];
  });
  return (
    entries.find(({ action }) => action.form) ?? entries.find(({ stops }) => stops.length === 1) ?? entries[0]
  );
}

export function paramsOf(stops: readonly Stop[], given: Walk["given"]): JsonObject {
  const params: JsonObject = {};
  for (const [at, { path, name }] of stops.entries()) {
    const raw = given[at];
    if (raw === undefined) continue;
    let holder = params;
    for (const key of path.slice(0, -1)) {
      holder[key] ??= {};
      holder = holder[key] as JsonObject;
    }
    holder[name] = raw;
  }
  return params;
}
