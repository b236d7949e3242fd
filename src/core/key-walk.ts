import type { Json, JsonObject } from "./json.ts";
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
  /** How many stops star passes over: this one, or the whole of an optional record that it opens. */
  skips: number;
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

export function pageOf({ language, actions }: View, value: Value, page: number): Page | undefined {
  const options = value.kind === "choice" ? value.options : undefined;
  const all = value.menu?.items ?? options?.map((raw) => ({ raw, words: readBackOf(value, raw, language) }));
  if (!all) return undefined;
  // Star skips an optional value, so its list must leave 9 free.
  const size = value.menu?.pageSize ?? (value.optional && all.length > 9 ? 8 : 9);
  const pages = Math.ceil(all.length / size);
  const first = (page % pages) * size;
  const more = size < 9 ? "9" : "*";
  const turns = pages > 1 && (size < 9 || actions.every(({ key }) => key !== more));
  return { items: all.slice(first, first + size), more: turns ? more : undefined };
}

/** Nothing if a field that is needed cannot be keyed. */
export function stopsIn(params: Params, within: readonly string[] = []): Stop[] | undefined {
  const stops = Object.entries(params).map(([name, value]) => {
    const path = [...within, name];
    const own = value.fields
      ? stopsIn(value.fields, path)
      : value.keypad || value.menu
        ? [{ path, name, value, skips: 0 }]
        : undefined;
    if (!value.optional) return own;
    return (own ?? []).map((it, at, all) => (at === 0 ? { ...it, skips: it.skips || all.length } : it));
  });
  return stops.every((it) => it !== undefined) ? stops.flat() : undefined;
}

export function stopsOf({ params, form }: ActionView): Stop[] {
  const asked = Object.entries(params).filter(([name]) => !form || name === form.asking);
  return stopsIn(Object.fromEntries(asked)) ?? [];
}

/**
 * Where keys go: to the action that the caller has begun, or the field that a form asks for, or else the first
 * action of a single field. One of several fields takes them only if nothing else wants a digit.
 * A secret's go nowhere else.
 */
export function entryOf(view: View, { action: begun, given }: Walk = NO_WALK): Entry | undefined {
  const isOpen = (action: ActionView): boolean =>
    action.key === undefined && (!view.secret || Object.values(action.params).some(({ secret }) => secret));
  const entries = view.actions
    .filter((action) => (begun ? action.name === begun : isOpen(action)))
    .flatMap((action): Entry[] => {
      const stops = stopsOf(action);
      const stop = stops[given.length];
      return stop ? [{ action, stops, stop }] : [];
    });
  const alone = begun || (entries.length === 1 && !view.actions.some(({ key = "" }) => /\d/.test(key)));
  return (
    entries.find(({ action }) => action.form) ?? entries.find(({ stops }) => alone || stops.length === 1)
  );
}

/** A state's actions. Where keys choose among them, those that are walked through have one too. */
export function menuOf(view: View): ActionView[] {
  if (entryOf(view)) return view.actions;
  const taken = [...view.actions, ...view.repairs].map(({ key }) => key);
  const free = [..."123456789"].filter((key) => !taken.includes(key));
  return view.actions.map((action) =>
    action.key === undefined && stopsOf(action).length > 0 ? { ...action, key: free.shift() } : action,
  );
}

/** Whether the caller would have to be told of fields or keys that the state's own words cannot know of. */
export function needsGuiding(view: View): boolean {
  const assigned = menuOf(view).some(({ key }, at) => key !== view.actions[at]?.key);
  return assigned || (entryOf(view)?.stops.length ?? 0) > 1;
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
