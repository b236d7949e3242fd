import type { JsonObject } from "./json.ts";
import type { View } from "./view.ts";

export type KeyReading =
  /** `full`: the entry is long enough, but a `#` or one key too many may be on its way. */
  | { kind: "unfinished"; full: boolean }
  | { kind: "action"; action: string; params: JsonObject }
  | { kind: "meaningless" };

/** What the keys pressed so far mean in a state. `finished` says that `#` or a pause has ended the entry. */
export function readKeys(view: View, keys: string, finished: boolean): KeyReading {
  const item = view.actions.find((action) => action.key === keys);
  const picked: KeyReading = item
    ? { kind: "action", action: item.name, params: {} }
    : { kind: "meaningless" };

  const [entry] = view.actions.flatMap(({ name, params }) => {
    const [first, ...others] = Object.entries(params);
    return first?.[1].keypad && others.length === 0
      ? [{ action: name, param: first[0], value: first[1], keypad: first[1].keypad }]
      : [];
  });
  if (!entry) return picked;

  const progress = entry.keypad.progress(keys);
  if (progress === "foreign" && item) return picked;
  const atOnce = entry.value.kind === "choice";
  if (!finished && !atOnce) return { kind: "unfinished", full: progress === "full" };
  const raw = entry.keypad.read(keys);
  // A lone 0 in place of a customer number is the menu key, when there is one.
  if (item && !(entry.value.secret?.inner ?? entry.value).parse(raw).ok) return picked;
  return { kind: "action", action: entry.action, params: { [entry.param]: raw } };
}
