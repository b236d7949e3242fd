import type { Flow } from "./flow.ts";
import { textsIn } from "./flow-texts.ts";
import type { Language } from "./language.ts";
import type { Params } from "./values/value.ts";

function helpIn(params: Params, language: Language): string[] {
  return Object.values(params).flatMap(({ keypad, fields = {} }) =>
    [keypad?.help?.(language) ?? [], helpIn(fields, language)].flat(),
  );
}

/**
 * What a flow can say in a language, as far as is known before any call. Templates keep their `{fields}`.
 *
 * @example fixedTexts(flow, spanish) // ["Un momento, por favor.", ..., "Su cita es el {day}."]
 */
export function fixedTexts(flow: Flow, language: Language): string[] {
  const own = [...textsIn(flow).map(({ text }) => text), ...language.translated].map(language.translate);
  const help = [...flow.actions.values()].flatMap(({ params = {}, gathers }) =>
    helpIn(gathers?.fields ?? params, language),
  );
  return [...new Set([...Object.values(language.lines), ...own, ...help, language.phrases.cancel[0] ?? ""])];
}
