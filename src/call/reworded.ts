import type { Flow } from "../core/flow.ts";
import type { Language } from "../core/language.ts";
import type { Lines } from "../core/stock-lines.ts";

/** A line that may have been worded before a change of language. One with values filled in stays as it is. */
export function reworded(text: string, language: Language, { languages }: Flow): string {
  const names = Object.keys(language.lines) as (keyof Lines)[];
  const others = [...languages.values()].filter(({ locale }) => locale !== language.locale);
  const name = names.find((it) => others.some(({ lines }) => lines[it] === text));
  return name ? language.lines[name] : language.translate(text);
}
