import { isRecord, type JsonObject } from "../json.ts";
import { listOf, spokenName } from "../words.ts";
import type { Params, Parsed, Value } from "./value.ts";

export function labelOf(name: string, value: Value): string {
  return value.label ?? spokenName(name);
}

export function paramsSchema(params: Params): JsonObject {
  const properties = Object.entries(params).map(([name, value]): [string, JsonObject] => [
    name,
    { ...value.schema, description: `The ${labelOf(name, value)}. ${value.schema.description ?? ""}`.trim() },
  ]);
  return {
    type: "object",
    properties: Object.fromEntries(properties),
    required: Object.keys(params),
    additionalProperties: false,
  };
}

export function parseParams(params: Params, raw: unknown): Parsed<Record<string, unknown>> {
  const given = raw ?? {};
  if (!isRecord(given)) return { ok: false, hint: "params must be an object." };
  const names = Object.keys(params);
  if (Object.keys(given).some((name) => !names.includes(name))) {
    const allowed = names.length > 0 ? `only ${listOf(names, "and")}` : "no params";
    return { ok: false, hint: `This takes ${allowed}.` };
  }
  const values: Record<string, unknown> = {};
  for (const [name, value] of Object.entries(params)) {
    if (given[name] === undefined) return { ok: false, hint: `I still need the ${labelOf(name, value)}.` };
    const parsed = value.parse(given[name]);
    if (!parsed.ok) return { ok: false, hint: `The ${labelOf(name, value)} ${parsed.hint}` };
    values[name] = parsed.value;
  }
  return { ok: true, value: values };
}

/** Whether what a caller gave is a valid value. For a secret that is its digits, not yet its handle. */
export function fits(value: Value, given: unknown): boolean {
  return (value.secret?.inner ?? value).parse(given).ok;
}
