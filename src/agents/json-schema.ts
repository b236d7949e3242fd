import { z } from "zod";
import { FlowError, messageOf } from "../core/errors.ts";
import { isRecord, type JsonObject } from "../core/json.ts";

const MAX_ISSUES = 10;

/** What a model must write to satisfy `schema`. Providers take only an object. */
export function jsonSchemaOf(schema: z.ZodType, what: string): JsonObject {
  let written: JsonObject;
  try {
    written = z.toJSONSchema(schema, {
      io: "input",
      target: "draft-7",
      override({ jsonSchema }) {
        if (jsonSchema.type === "object") jsonSchema.additionalProperties ??= false;
      },
    }) as JsonObject;
  } catch (error) {
    throw new FlowError(`${what} must be a zod schema of what JSON can hold. ${messageOf(error)}`);
  }
  if (written.type !== "object")
    throw new FlowError(`${what} must be an object. Put it in z.object({ ... }).`);
  return written;
}

/** OpenAI holds a model to a schema only if it is like this, and otherwise refuses a request that asks it to. */
export function canBeStrict(schema: unknown): boolean {
  if (!isRecord(schema)) return true;
  const {
    type,
    properties = {},
    required = [],
    additionalProperties,
    items,
    anyOf = [],
    definitions = {},
  } = schema;
  if (!(type || schema.anyOf || schema.$ref) || Array.isArray(items)) return false;
  if (["oneOf", "allOf", "not", "default", "format", "pattern"].some((keyword) => keyword in schema))
    return false;
  const fields = Object.values(Object(properties));
  if (type === "object" && (additionalProperties !== false || Object(required).length !== fields.length))
    return false;
  return [...fields, items, ...Object.values(Object(anyOf)), ...Object.values(Object(definitions))].every(
    canBeStrict,
  );
}

export function issuesOf({ issues }: z.ZodError): string {
  const lines = issues.map(({ path, message }) =>
    path.length > 0 ? `${path.join(".")}: ${message}` : message,
  );
  return `${lines.slice(0, MAX_ISSUES).join("; ").replace(/\.$/, "")}.`;
}
