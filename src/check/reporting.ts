import type { Json, JsonObject } from "../core/json.ts";

const BEHIND = Symbol("behind");

interface Reporter {
  [BEHIND]: { source: JsonObject; report(field: string): void };
}

/** Objects with the very same accessors share a shape in V8, and are several times quicker to make. */
const accessors = new Map<string, PropertyDescriptor>();

function accessorOf(field: string): PropertyDescriptor {
  const known = accessors.get(field);
  if (known) return known;
  const found = {
    enumerable: true,
    configurable: true,
    get(this: Reporter) {
      this[BEHIND].report(field);
      return this[BEHIND].source[field];
    },
    set(this: Reporter, value: Json) {
      this[BEHIND].report(field);
      this[BEHIND].source[field] = value;
    },
  };
  accessors.set(field, found);
  return found;
}

/** Stands for `source`, and tells of each field that is used. A Proxy would not pass `structuredClone`. */
export function reporting(source: JsonObject, report: (field: string) => void): JsonObject {
  const copy = Object.defineProperty({}, BEHIND, { value: { source, report } });
  for (const field of Object.keys(source)) Object.defineProperty(copy, field, accessorOf(field));
  return copy;
}
