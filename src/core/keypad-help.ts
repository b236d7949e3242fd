import { END } from "./forms/actions.ts";
import { entryOf, NO_WALK, pageOf, type Walk } from "./key-walk.ts";
import type { Language } from "./language.ts";
import type { Lines } from "./stock-lines.ts";
import { fill } from "./template.ts";
import { labelOf } from "./values/params.ts";
import type { View } from "./view.ts";
import { listOf, spokenName } from "./words.ts";

const OWN_LINES = new Map<string, keyof Lines>([
  [END, "keyToFinish"],
  ["call.cancel", "keyToDrop"],
]);

function keyLine(language: Language, name: keyof Lines, key: string, option = ""): string {
  return fill(language.lines[name], { option, key: key === "*" ? language.lines.star : key }, language);
}

/** Every key that does something now, in sentences, or "" if there is none. */
export function keyInstructions(view: View, walk: Walk = NO_WALK): string {
  const { language } = view;
  const entry = entryOf(view, walk);
  const value = entry?.stop.value;
  const page = value && pageOf(value, walk.page, language);
  const taken = [...(page?.items ?? []).map((_, at) => `${at + 1}`), page?.more, value?.optional && "*"];
  const guided = view.repairs.filter(({ name }) => view.guidance?.keys?.[name]);
  // A key that could begin the value is not offered for anything else.
  const others = [...(walk.action ? [] : view.actions), ...guided].filter(
    ({ key }) => key && !taken.includes(key) && (page || !value || value.keypad?.progress(key) === "foreign"),
  );
  return [
    !page && (value?.keypad?.help?.(language) ?? (value && language.lines.keyThenPound)),
    ...(page?.items ?? []).map(({ words }, at) => keyLine(language, "keyFor", `${at + 1}`, words)),
    page?.more && keyLine(language, "keyForMore", page.more),
    value?.optional && keyLine(language, "keyToSkip", "*"),
    ...others
      .toSorted((a, b) => Number(a.key) - Number(b.key))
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
  const field =
    named &&
    fill(language.lines.askField, { label: labelOf(entry.stop.name, entry.stop.value, language) }, language);
  return [opening, field, keyInstructions(view, walk)].filter(Boolean).join(" ");
}

/** How else to answer, for a caller who is not being understood, or "" if there is no way. */
export function keypadHelp(view: View): string {
  const entry = entryOf(view);
  const value = entry?.stop.value;
  const brief = view.language.locale === "en" && !view.guidance && (entry?.stops.length ?? 1) === 1;
  if (brief && value?.kind === "money")
    return "You can also key it in, with star for the decimal point, then pound.";
  if (brief && value?.kind === "digits") return "You can also use the keypad.";
  if (!brief || (value && (value.kind !== "choice" || pageOf(value, 0, view.language)?.more)))
    return keyInstructions(view);
  const keys = [
    ...(value?.options ?? []).map((option, at) => `${at + 1} for ${spokenName(option)}`),
    ...view.actions.flatMap(({ key, phrases }) =>
      key ? [`${key === "*" ? "star" : key} for ${phrases[0]}`] : [],
    ),
  ];
  return keys.length > 0 ? `You can also press ${listOf(keys, "or")}.` : "";
}
