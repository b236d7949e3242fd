import { END } from "./forms/actions.ts";
import { type Entry, entryOf, menuOf, NO_WALK, pageOf, type Walk } from "./key-walk.ts";
import { readKeys } from "./keypad.ts";
import type { Language } from "./language.ts";
import type { Lines } from "./stock-lines.ts";
import { fill } from "./template.ts";
import { labelOf, readBackOf } from "./values/params.ts";
import type { View } from "./view.ts";
import { listOf, spokenName } from "./words.ts";

const OWN_LINES = new Map<string, keyof Lines>([
  [END, "keyToFinish"],
  ["call.cancel", "keyToDrop"],
]);

function keyLine(language: Language, name: keyof Lines, key: string, option = ""): string {
  return fill(language.lines[name], { option, key: key === "*" ? language.lines.star : key }, language);
}

function picks(view: View, walk: Walk, name: string, key: string): boolean {
  const reading = readKeys(view, key, true, walk);
  if (reading.kind === "onward") return reading.walk.action === name && reading.walk.given.length === 0;
  return reading.kind === "action" && reading.action === name && Object.keys(reading.params).length === 0;
}

function fieldQuestion({ stop }: Entry, language: Language): string {
  return fill(language.lines.askField, { label: labelOf(stop.name, stop.value, language) }, language);
}

const placeOf = (key = ""): number => "0123456789*".indexOf(key);

/** Every key that does something now, in sentences, or "" if there is none. */
export function keyInstructions(view: View, walk: Walk = NO_WALK): string {
  const { language } = view;
  const entry = entryOf(view, walk);
  const value = entry?.stop.value;
  const page = value && pageOf(view, value, walk.page);
  const skips = entry && entry.stop.skips > 0;
  const guided = view.repairs.filter(({ name }) => view.guidance?.keys?.[name]);
  const others = [...(walk.action ? [] : menuOf(view)), ...guided].filter(
    ({ name, key }) =>
      key &&
      !(skips && key === "*") &&
      // A key that could begin the value is not offered for anything else.
      (page || !value || value.keypad?.progress(key) === "foreign") &&
      picks(view, walk, name, key),
  );
  // A list of choices is keyed as one entry, so it has no pages.
  const options =
    page?.items.map(({ words }) => words) ??
    value?.options?.slice(0, 9).map((it) => readBackOf(value, value.kind === "list" ? [it] : it, language));
  return [
    ...(options ?? []).map((words, at) => keyLine(language, "keyFor", `${at + 1}`, words)),
    !page && (value?.keypad?.help?.(language) ?? (value && language.lines.keyThenPound)),
    page?.more && keyLine(language, "keyForMore", page.more),
    skips && keyLine(language, "keyToSkip", "*"),
    ...others
      .toSorted((a, b) => placeOf(a.key) - placeOf(b.key))
      .map(({ key = "", phrases, name, form }) =>
        keyLine(
          language,
          OWN_LINES.get(name) ?? (form ? "keyTo" : "keyFor"),
          key,
          phrases[0] ?? spokenName(name),
        ),
      ),
  ]
    .filter(Boolean)
    .join(" ");
}

/** A state's question as it is put to a caller who answers by keypad, or the next field of their walk. */
export function keypadQuestion(view: View, walk: Walk = NO_WALK): string {
  const { language, guidance } = view;
  const entry = entryOf(view, walk);
  const opening = !walk.action && walk.page === 0 && (guidance?.keyPrompt ?? view.say ?? view.prompt);
  const named = entry && walk.page === 0 && (walk.action || entry.stops.length > 1);
  return [opening, named && fieldQuestion(entry, language), keyInstructions(view, walk)]
    .filter(Boolean)
    .join(" ");
}

/** How else to answer, for a caller who is not being understood, or "" if there is no way. */
export function keypadHelp(view: View): string {
  const entry = entryOf(view);
  const value = entry?.stop.value;
  if (entry && entry.stops.length > 1)
    return `${fieldQuestion(entry, view.language)} ${keyInstructions(view)}`;
  const brief = view.language.locale === "en" && !view.guidance;
  if (brief && value?.kind === "money")
    return "You can also key it in, with star for the decimal point, then pound.";
  if (brief && value?.kind === "digits") return "You can also use the keypad.";
  if (!brief || (value && (value.kind !== "choice" || pageOf(view, value, 0)?.more)))
    return keyInstructions(view);
  const keys = [
    ...(value?.options ?? []).slice(0, 9).map((option, at) => `${at + 1} for ${spokenName(option)}`),
    ...menuOf(view).flatMap(({ key, phrases }) =>
      key ? [`${key === "*" ? "star" : key} for ${phrases[0]}`] : [],
    ),
  ];
  return keys.length > 0 ? `You can also press ${listOf(keys, "or")}.` : "";
}
