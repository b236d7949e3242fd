import { isRecord, type Json } from "../core/json.ts";

/** Anything shorter matches by chance, and tells little. */
const SHORTEST_VALUE = 3;
/** A much longer pattern does not compile. */
const LONGEST_PATTERN = 2_000;

function leavesOf(value: Json): string[] {
  if (Array.isArray(value)) return value.flatMap(leavesOf);
  if (isRecord(value)) return Object.values(value).flatMap(leavesOf);
  return typeof value === "string" || typeof value === "number" ? [String(value)] : [];
}

function inAnyCase(value: string): RegExp | string {
  return value.length > LONGEST_PATTERN
    ? value
    : new RegExp(value.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "gi");
}

/** `text` without any of the strings and numbers in `values`, in any case, and as JSON or a URL would write them. */
export function withoutValues(text: string, values: Json): string {
  const lower = text.toLowerCase();
  return leavesOf(values)
    .filter(({ length }) => length >= SHORTEST_VALUE)
    .flatMap((it) => [it, JSON.stringify(it).slice(1, -1), encodeURIComponent(it.toWellFormed())])
    .filter((it) => text.includes(it) || lower.includes(it.toLowerCase()))
    .sort((a, b) => b.length - a.length)
    .reduce((rest, value) => rest.replaceAll(inAnyCase(value), "[value]"), text);
}
