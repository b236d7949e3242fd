import { FlowError } from "./errors.ts";
import { isRecord, type Json, type JsonObject } from "./json.ts";
import type { Language } from "./language.ts";
import { sayDate } from "./values/date.ts";
import { money } from "./values/money.ts";
import { readBackOf } from "./values/params.ts";
import { sayTime } from "./values/time.ts";
import type { Value } from "./values/value.ts";
import { listOf } from "./words.ts";

const FIELD = /\{([\w.]+)(?::(\w*))?\}/g;

const MONEY = money();

const FORMATS = new Map<string, (value: string | number | boolean, language: Language) => string>([
  ["money", (value, language) => readBackOf(MONEY, Number(value), language)],
  ["date", (value, language) => sayDate(String(value), language, "future")],
  ["fullDate", (value, language) => sayDate(String(value), language, "past")],
  ["time", (value, language) => sayTime(String(value), language)],
  ["digits", (value) => [...String(value)].join(" ")],
  ["translated", (value, language) => language.translate(String(value))],
]);

/** The types of the fields that have one, by path. Such a field is said as its type reads it back. */
export type FieldTypes = ReadonlyMap<string, Value>;

const NO_TYPES: FieldTypes = new Map();

/** Words that a form puts together, where one template would not do. */
export class Wording {
  readonly say: (context: JsonObject, language: Language, event: unknown) => string;
  /** The paths in the context that a consent to these words is bound to. */
  readonly binds: readonly string[];

  constructor(say: Wording["say"], binds: readonly string[] = []) {
    this.say = say;
    this.binds = binds;
  }
}

export type Text = string | Wording;

export function valueAt(context: unknown, path: string): unknown {
  return path.split(".").reduce((at, key) => (isRecord(at) ? at[key] : undefined), context);
}

export function pathsIn(text: Text): readonly string[] {
  return typeof text === "string" ? [...text.matchAll(FIELD)].map(([, path = ""]) => path) : text.binds;
}

/** The values that some texts take from the context, by their paths. */
export function valuesIn(texts: readonly Text[], context: JsonObject): JsonObject {
  return Object.fromEntries(
    texts.flatMap(pathsIn).map((path) => [path, (valueAt(context, path) ?? null) as Json]),
  );
}

/** Fills `{field}`, `{field.part}` and `{field:format}` in a template that is in `language` already. */
export function fill(template: string, context: unknown, language: Language, types = NO_TYPES): string {
  return template.replace(FIELD, (field, path: string, format: string | undefined) => {
    const value = valueAt(context, path);
    const [at, type] = [...types].find(([name]) => `${path}.`.startsWith(`${name}.`)) ?? [path];
    if (type?.optional && (valueAt(context, at) ?? null) === null)
      return readBackOf(type, undefined, language);
    if (type && at === path && format === undefined && (value ?? null) !== null)
      return readBackOf(type, value, language);
    // A read-back with a hole in it is worse than none.
    if (typeof value !== "string" && typeof value !== "number" && typeof value !== "boolean") {
      throw new FlowError(
        `"${template}" needs ${field}, which is not set to a string, number or boolean here.`,
      );
    }
    return FORMATS.get(format ?? "")?.(value, language) ?? String(value);
  });
}

/** A flow's text as the caller hears it. */
export function render(
  text: Text,
  { context, event }: { context: JsonObject; event?: unknown },
  language: Language,
  types: FieldTypes,
): string {
  return typeof text === "string"
    ? fill(language.translate(text), context, language, types)
    : text.say(context, language, event);
}

export function templateProblems(template: Text, fields: readonly string[], holder = "context"): string[] {
  if (typeof template !== "string") return [];
  return [...template.matchAll(FIELD)].flatMap(([field, path = "", format]) => {
    if (!fields.includes(path.split(".")[0] ?? "")) {
      return [`${field} is not a ${holder} field. The ${holder} has: ${fields.join(", ") || "nothing"}.`];
    }
    return format === undefined || FORMATS.has(format)
      ? []
      : [`${field} has an unknown format. Use ${listOf([...FORMATS.keys()], "or")}.`];
  });
}
