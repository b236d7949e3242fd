export type Json = null | boolean | number | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** What a value is after it has been stored and read back. */
export function toJson(value: unknown): Json {
  return JSON.parse(JSON.stringify(value) ?? "null") as Json;
}

/** For what is JSON already. A step makes several copies, and `structuredClone` takes five times as long. */
export function copyOf<T extends Json>(value: T): T {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(copyOf) as T;
  const copy: JsonObject = { ...(value as JsonObject) };
  for (const key of Object.keys(copy)) if (typeof copy[key] === "object") copy[key] = copyOf(copy[key]);
  return copy as T;
}

/** Like `toJson`, but names the first part that storage would silently change, such as a Date or NaN. */
export function toExactJson(value: unknown, path: string): Json {
  if (value === undefined || value === null) return null;
  if (typeof value === "string" || typeof value === "boolean") return value;
  if (typeof value === "number" && Number.isFinite(value)) return value;
  if (Array.isArray(value)) return value.map((item, index) => toExactJson(item, `${path}[${index}]`));
  if (isRecord(value) && [Object.prototype, null].includes(Object.getPrototypeOf(value))) {
    const entries = Object.entries(value).filter(([, item]) => item !== undefined);
    return Object.fromEntries(entries.map(([key, item]) => [key, toExactJson(item, `${path}.${key}`)]));
  }
  const found = typeof value === "number" ? String(value) : `a ${Object(value).constructor.name}`;
  throw new TypeError(
    `${path} is ${found}, which cannot be stored. Use strings, finite numbers, booleans, null, arrays and plain objects.`,
  );
}
