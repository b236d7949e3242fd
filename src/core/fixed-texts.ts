import type { Flow } from "./flow.ts";
import type { Language } from "./language.ts";
import { allNodes, metaOf } from "./state-nodes.ts";

/**
 * What a flow can say in a language, as far as is known before any call. Templates keep their `{fields}`.
 *
 * @example fixedTexts(flow, spanish) // ["Un momento, por favor.", ..., "Su cita es el {day}."]
 */
export function fixedTexts(flow: Flow, language: Language): string[] {
  const own = allNodes(flow.machine.root)
    .map(metaOf)
    .flatMap(({ say, prompt }) => [say, prompt])
    .flatMap((text) => (text ? [language.translate(text)] : []));
  return [...new Set([...Object.values(language.lines), ...own])];
}
