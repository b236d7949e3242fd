import { join } from "node:path";
import { createGenerator } from "ts-json-schema-generator";
import { z } from "zod";
import { sameJson } from "../../src/core/digest.ts";

export type Schema = z.core.JSONSchema.BaseSchema;

export const refTo = (name: string): Schema => ({ $ref: `#/components/schemas/${name}` });

function rewritten<T>(schema: T, rewrite: (key: string, value: unknown) => unknown): T {
  return JSON.parse(JSON.stringify(schema, rewrite));
}

/** The schemas of these types of bodies.ts, and of all that they refer to. */
export function schemasOfTypes(types: Iterable<string>): Record<string, Schema> {
  const path = join(import.meta.dirname, "bodies.ts");
  const generator = createGenerator({ path, skipTypeCheck: true, sortProps: false });
  const shapeOf = (schema: Schema): Schema =>
    rewritten(schema, (key, it) => (key === "description" && typeof it === "string" ? undefined : it));
  const found = new Map<string, Schema>([["Json", { description: "Any JSON value." }]]);
  // One at a time, because src/api repeats a few of the core's types, and one schema cannot hold both.
  for (const type of types) {
    const definitions = rewritten(generator.createSchema(type).definitions, (key, it) => {
      if (key === "$ref") return String(it).replace("#/definitions/", "#/components/schemas/");
      // A later release may add fields to an answer.
      return key === "additionalProperties" && it === false ? undefined : it;
    });
    for (const [name, schema] of Object.entries(definitions as Record<string, Schema>)) {
      if (name === "Json") continue;
      const known = found.get(name) ?? schema;
      if (!sameJson(shapeOf(known), shapeOf(schema)))
        throw new Error(`Two different types are named ${name}.`);
      found.set(name, known.description ? known : schema);
    }
  }
  return Object.fromEntries([...found].sort(([a], [b]) => (a < b ? -1 : 1)));
}

function fromZod(parser: z.core.$ZodType, io: "input" | "output"): Schema {
  const { $schema: _, $defs: __, ...schema } = z.toJSONSchema(parser, { io, unrepresentable: "any" });
  // z.json() is the only parser here that refers to itself.
  return rewritten(schema, (key, it) => (key === "$ref" ? refTo("Json").$ref : it));
}

/** zod leaves out the default of a field that is transformed. */
export function bodySchema(parser: z.ZodObject): Schema {
  const schema = fromZod(parser, "input");
  for (const [name, field] of Object.entries(schema.properties ?? {})) {
    const usual: unknown = parser.shape[name].safeParse(undefined).data;
    if (usual !== undefined) Object.assign(field, { default: usual });
  }
  return schema;
}

/** A query is text, so a parameter is described by the number or flag that it is read as, if it is one. */
export function parameterSchema(parser: z.core.$ZodType): Schema {
  const read = fromZod(parser, "output");
  return read.type && read.type !== "string" ? read : fromZod(parser, "input");
}
