import { z } from "zod";
import type { Json } from "../core/json.ts";

/** Titles and descriptions for the JSON Schema. zod's global registry is shared with users' own code. */
export const NOTES = z.registry<{ id?: string; description?: string }>();

export function noted<T extends z.ZodType>(shape: T, description: string, id?: string): T {
  NOTES.add(shape, { description, ...(id && { id }) });
  return shape;
}

export const text = noted(z.string().regex(/\S/, "is empty"), "A text.", "text");
export const texts = z.array(text);

export const key = noted(
  z.string().regex(/^[0-9*]$/, 'must be one of 0 to 9, or "*"'),
  "The key that takes it.",
  "key",
);

export const name = z.string();
export const names = z.array(name);

export const expression = noted(
  z.string().min(1),
  "An expression in CEL, such as context.tries < 3.",
  "expression",
);

export const json: z.ZodType<Json> = noted(
  z.lazy(() =>
    z.union([z.string(), z.number(), z.boolean(), z.null(), z.array(json), z.record(z.string(), json)]),
  ),
  "Any JSON value.",
  "json",
);

export function named<T extends z.ZodType>(pattern: RegExp, rule: string, item: T) {
  return z.record(z.string().regex(pattern, rule), item);
}

export function byField<T extends z.ZodType>(item: T) {
  return named(/^[a-zA-Z]\w*$/, "must be named with letters, digits and _, and start with a letter", item);
}

export function oneOrMore<T extends z.ZodType>(item: T) {
  return z.union([item, z.array(item)]);
}

export function someOf<T extends z.ZodType>(known: object, item: T) {
  return z.strictObject(Object.fromEntries(Object.keys(known).map((it) => [it, item.optional()])));
}
