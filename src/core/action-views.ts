import type { Lookup, MastraTool } from "./definition.ts";
import type { Flow } from "./flow.ts";
import type { Guidance } from "./guide.ts";
import type { JsonObject } from "./json.ts";
import { BUILT_IN, type Language } from "./language.ts";
import { LANGUAGE_KEY, languageChange } from "./language-change.ts";
import { REPAIRS } from "./repair.ts";
import { paramsSchema } from "./values/params.ts";
import type { Params } from "./values/value.ts";
import { spokenName } from "./words.ts";

export interface ActionView {
  name: string;
  description: string;
  params: Params;
  phrases: readonly string[];
  key: string | undefined;
  /** It takes a secret that may not be spoken, so no model can send it. */
  keypadOnly: boolean;
  consent: boolean;
  /** It takes any subset of its params. Those that are not among `fields` say which request is meant. */
  form?: { fields: readonly string[]; asking: string | undefined; continues: boolean; inHand: boolean };
}

export interface LookupView {
  name: string;
  description: string;
  /** Undefined for a Mastra tool, which checks its own input. */
  params: Params | undefined;
  phrases: readonly string[];
  schema: JsonObject;
  aside: boolean;
}

export interface Scene {
  context: JsonObject;
  language: Language;
  guidance: Guidance | undefined;
  /** The actions whose values are only kept for later. */
  held: readonly string[];
}

export function actionViews(
  flow: Flow,
  takes: (event: string) => boolean,
  { context, language, guidance, held }: Scene,
): ActionView[] {
  const { asking, keys = {} } = guidance ?? {};
  const offered = [...flow.actions].filter(([name]) => takes(name));
  const entersValue =
    asking || offered.some(([, { params, key }]) => !key && Object.keys(params ?? {}).length > 0);
  const given = Object.values(keys);
  const taken = [...given, ...offered.map(([, { key }]) => key), flow.languages.size > 1 && LANGUAGE_KEY];
  // Where no value is being keyed in, every action gets a key, so that a menu always works by keypad.
  const freeKeys = entersValue ? [] : [..."123456789"].filter((key) => !taken.includes(key));
  const ownYes = language.phrases.yes.slice(BUILT_IN[language.locale].phrases.yes.length);
  return offered.map(([name, { description, params = {}, phrases, key, consent, gathers, keyless }]) => {
    const said = (phrases ?? [consent ? "yes" : spokenName(name)]).flatMap(language.synonyms);
    const ownKey = keyless || (key && given.includes(key)) ? undefined : (key ?? freeKeys.shift());
    return {
      name,
      description: description ?? spokenName(name),
      params: gathers?.params(context, language) ?? params,
      phrases: consent ? [...said, ...ownYes] : said,
      key: keys[name] ?? ownKey,
      keypadOnly: Object.values(params).some(({ secret }) => secret && !secret.spoken),
      consent: consent !== undefined,
      ...(gathers && {
        form: {
          fields: Object.keys(gathers.fields),
          inHand: gathers.inHand(context, held.includes(name)),
          asking: asking?.action === name ? asking.field : undefined,
          continues: asking?.continues ?? false,
        },
      }),
    };
  });
}

export function repairViews(
  flow: Flow,
  { language, guidance }: Pick<Scene, "language" | "guidance">,
  actions: ActionView[],
  keypadOnly: boolean,
): ActionView[] {
  const repairs = Object.entries(REPAIRS).map(([name, repair]) => ({
    name,
    description: repair.description,
    params: {},
    phrases: language.phrases[repair.phrases],
    key: "key" in repair ? repair.key : guidance?.keys?.[name],
    consent: false,
  }));
  return [...repairs, ...[languageChange(flow, language) ?? []].flat()].map((repair) => ({
    ...repair,
    key: actions.some(({ key }) => key === repair.key) ? undefined : repair.key,
    keypadOnly,
  }));
}

interface StandardSchema {
  "~standard"?: { jsonSchema?: { input(options: { target: string }): JsonObject } };
}

export function lookupPhrases(name: string, tool: Lookup | MastraTool): readonly string[] {
  return ("run" in tool && tool.phrases) || [spokenName(name).replace(/^(get|list|find) /, "")];
}

export function lookupViews(flow: Flow, language: Language, named: readonly string[]): LookupView[] {
  const offered = [...flow.tools].filter(([name]) => named.includes(name) || flow.asides.has(name));
  return offered.map(([name, tool]) => {
    const { description } = tool;
    const phrases = lookupPhrases(name, tool).flatMap(language.synonyms);
    const common = { name, description, phrases, aside: flow.asides.has(name) };
    if ("run" in tool)
      return { ...common, params: tool.params ?? {}, schema: paramsSchema(tool.params ?? {}) };
    const standard = (tool.inputSchema as StandardSchema | undefined)?.["~standard"];
    const { $schema: _, ...schema } = standard?.jsonSchema?.input({ target: "draft-07" }) ?? paramsSchema({});
    return { ...common, params: undefined, schema };
  });
}
