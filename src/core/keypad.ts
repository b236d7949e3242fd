import type { Json, JsonObject } from "./json.ts";
import {
  type Entry,
  entryOf,
  menuOf,
  NO_WALK,
  pageOf,
  paramsOf,
  type Stop,
  stopsOf,
  type Walk,
} from "./key-walk.ts";
import { CHANGE_LANGUAGE } from "./language-change.ts";
import { fits } from "./values/params.ts";
import type { ActionView, View } from "./view.ts";

export type KeyReading =
  /** `full`: the entry is long enough, but a `#` or one key too many may be on its way. */
  | { kind: "unfinished"; full: boolean }
  | { kind: "action"; action: string; params: JsonObject }
  /** There is more to key in. `entered` has yet to be checked. */
  | { kind: "onward"; walk: Walk; entered?: Stop & { raw: Json } }
  | { kind: "meaningless" };

/** An empty value would mean that none was given, and keys that spell none must be refused. */
const UNREADABLE = "?";

function picking(item: ActionView | undefined): KeyReading {
  if (!item) return { kind: "meaningless" };
  const walks = !item.form && stopsOf(item).length > 0;
  return walks
    ? { kind: "onward", walk: { ...NO_WALK, action: item.name } }
    : { kind: "action", action: item.name, params: {} };
}

function entering({ action, stops, stop }: Entry, walk: Walk, raw: Json | undefined): KeyReading {
  const given = [
    ...walk.given,
    ...(raw === undefined ? Array.from({ length: stop.skips }, () => raw) : [raw]),
  ];
  if (given.length === stops.length)
    return { kind: "action", action: action.name, params: paramsOf(stops, given) };
  return {
    kind: "onward",
    walk: { action: action.name, given, page: 0 },
    ...(raw !== undefined && { entered: { ...stop, raw } }),
  };
}

/** What the keys pressed so far mean in a state. `finished` says that `#` or a pause has ended the entry. */
export function readKeys(view: View, keys: string, finished: boolean, walk: Walk = NO_WALK): KeyReading {
  const item = [...(walk.action ? [] : menuOf(view)), ...view.repairs].find((action) => action.key === keys);
  const entry = entryOf(view, walk);
  if (!entry) return picking(item);

  const { value } = entry.stop;
  const page = pageOf(view, value, walk.page);
  if (keys === page?.more) return { kind: "onward", walk: { ...walk, page: walk.page + 1 } };
  // A form has an action of its own for skipping a whole field.
  if (
    keys === "*" &&
    entry.stop.skips > 0 &&
    (!entry.action.form || (value.optional && entry.stops.length > 1))
  )
    return entering(entry, walk, undefined);
  if (keys === "*" && walk.action) return { kind: "onward", walk };
  if (page) {
    const chosen = page.items[Number(keys) - 1];
    return chosen || !item ? entering(entry, walk, chosen?.raw ?? keys) : picking(item);
  }

  const progress = value.keypad?.progress(keys);
  if (progress === "foreign" && item) return picking(item);
  if (!finished) return { kind: "unfinished", full: progress === "full" };
  const read = value.keypad?.read(keys, view.language) ?? keys;
  const raw = read === "" ? UNREADABLE : read;
  // A caller who asks for a person may not be on their way through these fields at all.
  const outranks =
    !walk.action && !entry.action.form && entry.stops.length > 1 && item?.name !== CHANGE_LANGUAGE;
  // A lone 0 in place of a customer number is the menu key, when there is one.
  const isItem = item && (outranks || !fits(value, raw, { language: view.language, now: 0 }));
  return isItem ? picking(item) : entering(entry, walk, raw);
}
