import { HIDDEN } from "../../call/call-event.ts";
import { isRecord, type Json } from "../../core/json.ts";

/** A secret's handle opens nothing from outside, but a reader would take it for the value. */
export function withoutHandles(value: Json | undefined): Json {
  if (Array.isArray(value)) return value.map(withoutHandles);
  if (!isRecord(value)) return value ?? null;
  const fields = Object.entries(value);
  if (fields.length === 1 && typeof value.secret === "string") return HIDDEN;
  return Object.fromEntries(fields.map(([name, field]) => [name, withoutHandles(field)]));
}
