import { digestOf } from "../digest.ts";
import type { Json, JsonObject } from "../json.ts";
import type { Params, Setting, Value } from "./value.ts";

/** What a flow's conditions compare things with. A value beside one of these may take another branch. */
export interface Literals {
  texts: string[];
  numbers: number[];
}

/** When every check and scenario begins: a Monday, in the Americas and Europe alike. The dates below suit it. */
export const START = Date.parse("2030-01-07T17:00:00Z");

/** Up to this many, every combination of an action's values is tried. Past it, each value is varied alone. */
const MAX_COMBINATIONS = 64;

const HOURS = Array.from({ length: 24 * 12 }, (_, at) => {
  const [hour, minute] = [Math.floor(at / 12), (at % 12) * 5];
  return `${hour % 12 || 12}:${String(minute).padStart(2, "0")} ${hour < 12 ? "am" : "pm"}`;
});

const around = (numbers: readonly number[]): number[] => numbers.flatMap((it) => [it - 1, it, it + 1]);

/** An everyday value first, then those at the ends of the type's range. Some may not be valid. */
function candidates(value: Value, literals: Literals, setting: Setting): Json[] {
  const { kind, length = 0, schema, item, fields } = value;
  if (value.menu) return value.menu.items.map(({ raw }) => raw);
  if (fields) return combinations(fields, literals, setting);
  if (item) {
    const items = samplesOf(item, literals, setting).filter((it) => it !== undefined);
    const filled = (count: number): Json[] =>
      Array.from({ length: count }, (_, at) => items[at % items.length] ?? null);
    return [
      ...items.map((it) => [it]),
      filled(Number(schema.minItems)),
      filled(Number(schema.maxItems)),
      items,
    ];
  }
  switch (kind) {
    case "choice":
    case "language":
      return schema.enum as Json[];
    case "digits":
      return [
        "1234567890".repeat(4).slice(0, length),
        "0".repeat(length),
        "9".repeat(length),
        ...literals.texts,
      ];
    case "money": {
      // A smaller number is a count of tries, and no amount.
      const limits = around(literals.numbers.filter((cents) => cents >= 10));
      return ["40", "0.01", "1000000", ...limits.map((cents) => (cents / 100).toFixed(2))];
    }
    case "integer": {
      const { minimum, maximum = 1_000_000 } = schema as { minimum: number; maximum?: number };
      return [Math.max(minimum, Math.min(2, maximum)), minimum, maximum, ...around(literals.numbers)];
    }
    case "date":
      return [
        "2030-01-15",
        "1985-03-04",
        "2030-01-07",
        "2031-01-07",
        ...literals.texts.filter((it) => /^\d{4}-/.test(it)),
      ];
    case "time": {
      const isOpen = (it: string): boolean => value.parse(it, setting).ok;
      return ["10:00 am", HOURS.find(isOpen) ?? "", HOURS.findLast(isOpen) ?? "", ...literals.texts];
    }
    case "phone":
      return ["+12025550142", "+442079460142", ...literals.texts];
    case "email":
      return ["jane@example.com", ...literals.texts];
    case "name":
      return ["Jane Doe"];
    case "text":
      return ["Some words", "x".repeat(Number(schema.maxLength)), ...literals.texts];
    default:
      return literals.texts;
  }
}

/** What a model might send for a value, each with another meaning. Undefined leaves an optional one out. */
export function samplesOf(value: Value, literals: Literals, setting: Setting): (Json | undefined)[] {
  // A machine is given only a handle, so one secret is as good as another.
  if (value.secret) return samplesOf(value.secret.inner, literals, setting).slice(0, 1);
  const byMeaning = new Map<string, Json | undefined>();
  const all = [...(value.examples ?? []), ...candidates(value, literals, setting)];
  for (const raw of value.optional ? [...all, undefined] : all) {
    const parsed = value.parse(raw, setting);
    const meaning = parsed.ok && digestOf(parsed.value ?? null);
    if (meaning && !byMeaning.has(meaning)) byMeaning.set(meaning, raw);
  }
  return [...byMeaning.values()];
}

export function combinations(params: Params, literals: Literals, setting: Setting): JsonObject[] {
  const columns = Object.entries(params).map(([name, value]) =>
    samplesOf(value, literals, setting).map((raw): JsonObject => (raw === undefined ? {} : { [name]: raw })),
  );
  if (columns.reduce((count, { length }) => count * length, 1) <= MAX_COMBINATIONS)
    return columns.reduce(
      (rows, column) => rows.flatMap((row) => column.map((it) => ({ ...row, ...it }))),
      [{}],
    );
  const varied = (index: number, cell: JsonObject): JsonObject =>
    Object.assign({}, ...columns.map((column, at) => (at === index ? cell : column[0])));
  return columns.flatMap((column, at) => column.slice(at === 0 ? 0 : 1).map((cell) => varied(at, cell)));
}
