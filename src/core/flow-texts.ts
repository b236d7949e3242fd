import type { AnyStateNode } from "xstate";
import { lookupPhrases } from "./action-views.ts";
import { SAY } from "./definition.ts";
import type { Flow, FlowText } from "./flow.ts";
import type { Language } from "./language.ts";
import { actionsOf, allNodes, metaOf, transitionsFrom } from "./state-nodes.ts";
import { STOCK_LINES } from "./stock-lines.ts";
import { pathsIn, templateProblems } from "./template.ts";
import type { Params } from "./values/value.ts";
import { spokenName } from "./words.ts";

/** The words by which the values are asked for and chosen. */
export function wordsIn(params: Params = {}): string[] {
  return Object.entries(params).flatMap(([name, { label, options = [], fields }]) => [
    label ?? spokenName(name),
    ...options.map(spokenName),
    ...wordsIn(fields),
  ]);
}

export function stateTexts(node: AnyStateNode): FlowText[] {
  const { say, prompt, mustHear } = metaOf(node);
  const lines = actionsOf(node)
    .map((action) => Object(action))
    .map(({ type, params }): unknown => type === SAY && params?.text);
  const others = [prompt, ...lines, ...transitionsFrom(node).map(({ meta }): unknown => meta?.refusal)];
  return [
    ...(typeof say === "string" ? [{ text: say, mustHear }] : []),
    ...others.flatMap((text) => (typeof text === "string" ? { text } : [])),
  ];
}

/** All that a caller can hear or say of a flow's own words, as far as its definition shows. */
export function textsIn(flow: Flow): FlowText[] {
  // The actions that forms bring with them are worded by each language.
  const own = [...flow.actions].filter(([, { keyless, gathers }]) => !keyless || gathers);
  const actions = own.flatMap(([name, { phrases, params, consent, gathers }]) => [
    ...(phrases ?? (consent || gathers || params ? [] : [spokenName(name)])),
    ...wordsIn(params),
  ]);
  const tools = [...flow.tools].flatMap(([name, tool]) => [
    ...lookupPhrases(name, tool).slice(0, 1),
    ...wordsIn("run" in tool ? tool.params : {}),
  ]);
  return [
    ...allNodes(flow.machine.root).flatMap(stateTexts),
    ...flow.formTexts,
    ...[...actions, ...tools].map((text) => ({ text })),
  ];
}

/** The texts that a caller in this language would get in the flow's own. One that is only fields needs none. */
export function untranslated(flow: Flow, language: Language): FlowText[] {
  if (language === flow.language) return [];
  return textsIn(flow).filter(
    ({ text }) => /\p{L}/u.test(text.replace(/\{[^}]*\}/g, "")) && !language.translated.includes(text),
  );
}

export function translationProblems(
  flow: Flow,
  translations: Record<string, Record<string, unknown> | undefined>,
): string[] {
  const fieldsOf = (text: string): string => [...new Set(pathsIn(text))].sort().join(", ") || "none";
  const entries = Object.entries(translations).flatMap(([locale, texts = {}]) =>
    Object.entries(texts).flatMap(([source, given]) => {
      const text = String([given].flat()[0]);
      const problems =
        fieldsOf(text) === fieldsOf(source)
          ? templateProblems(
              text,
              pathsIn(source).map((path) => path.split(".")[0] ?? ""),
            )
          : [`"${text}" must have the fields of the text that it translates: ${fieldsOf(source)}.`];
      return problems.map((problem) => `translations.${locale}: ${problem}`);
    }),
  );
  // Consent to words in another language than the caller's would prove nothing.
  const required = [...flow.languages.values()].flatMap((language) =>
    untranslated(flow, language)
      .filter(({ mustHear }) => mustHear)
      .map(
        ({ text }) => `translations.${language.locale}: "${text}" must be heard, so it needs a translation.`,
      ),
  );
  return [...entries, ...new Set(required)];
}

/** A line in place of one with fields is filled from those alone. */
export function lineProblems({ language }: Flow): string[] {
  const stock: Record<string, string> = STOCK_LINES;
  return Object.entries(language.lines).flatMap(([name, text]) => {
    const fields = pathsIn(stock[name] ?? "");
    return fields.length > 0
      ? templateProblems(text, fields, "line").map((it) => `lines.${name}: ${it}`)
      : [];
  });
}
