import { isRecord, type JsonObject } from "../json.ts";
import { type Language, type Locale, PLAIN_ENGLISH } from "../language.ts";
import { listOf, spokenName } from "../words.ts";
import { NO_SETTING, type Params, type Parsed, type Setting, type Unparsed, type Value } from "./value.ts";

// Spanish goes without an article, whose gender a label does not tell.
const WORDS: Record<Locale, { missing(label: string): string; wrong(label: string, hint: string): string }> =
  {
    en: { missing: (label) => `I still need the ${label}.`, wrong: (label, hint) => `The ${label} ${hint}` },
    es: {
      missing: (label) => `Todavía me falta este dato: ${label}.`,
      wrong: (label, hint) => `El dato de ${label} ${hint}`,
    },
  };

export function labelOf(name: string, value: Value, language: Language = PLAIN_ENGLISH): string {
  return language.translate(value.label ?? spokenName(name));
}

export function readBackOf(value: Value, given: unknown, language: Language): string {
  return value.readBack?.(given, language) ?? String(given);
}

/** With `partial`, any of them may be left out. */
export function paramsSchema(params: Params, partial = false): JsonObject {
  const properties = Object.entries(params).map(([name, value]): [string, JsonObject] => [
    name,
    { ...value.schema, description: `The ${labelOf(name, value)}. ${value.schema.description ?? ""}`.trim() },
  ]);
  return {
    type: "object",
    properties: Object.fromEntries(properties),
    required: partial ? [] : Object.keys(params).filter((name) => !params[name]?.optional),
    additionalProperties: false,
  };
}

/** What to tell the caller of a value that could not be taken. */
export function complaintOf(
  name: string,
  value: Value,
  { hint, question }: Unparsed,
  language: Language,
): string {
  return question ?? WORDS[language.locale].wrong(labelOf(name, value, language), hint);
}

/** Gives the params as they were sent, unless they are not an object or hold a name that is not declared. */
export function declaredOnly(params: Params, raw: unknown): Parsed<Record<string, unknown>> {
  const given = raw ?? {};
  if (!isRecord(given)) return { ok: false, hint: "params must be an object." };
  const names = Object.keys(params);
  if (Object.keys(given).every((name) => names.includes(name))) return { ok: true, value: given };
  return {
    ok: false,
    hint: `This takes ${names.length > 0 ? `only ${listOf(names, "and")}` : "no params"}.`,
  };
}

export function parseParams(
  params: Params,
  raw: unknown,
  setting: Setting = NO_SETTING,
): Parsed<Record<string, unknown>> {
  const { language } = setting;
  const given = declaredOnly(params, raw);
  if (!given.ok) return given;
  const values: Record<string, unknown> = {};
  for (const [name, value] of Object.entries(params)) {
    if (given.value[name] === undefined && !value.optional)
      return { ok: false, hint: WORDS[language.locale].missing(labelOf(name, value, language)) };
    const parsed = value.parse(given.value[name], setting);
    if (!parsed.ok) return { ok: false, hint: complaintOf(name, value, parsed, language) };
    if (parsed.value !== undefined) values[name] = parsed.value;
  }
  return { ok: true, value: values };
}

/** Whether what a caller gave is a valid value. For a secret that is its digits, not yet its handle. */
export function fits(value: Value, given: unknown, setting: Setting = NO_SETTING): boolean {
  return (value.secret?.inner ?? value).parse(given, setting).ok;
}

/** Whether it is a valid value, a part of one, or one that a question would settle. */
export function isUsable(value: Value, given: unknown, setting: Setting): boolean {
  const parsed = (value.secret?.inner ?? value).parse(given, setting);
  return parsed.ok || parsed.question !== undefined || parsed.keep !== undefined;
}
