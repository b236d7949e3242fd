import { z } from "zod";
import { flowShape } from "./flow-shape.ts";
import { expression, key, NOTES, text } from "./shape-parts.ts";
import { surveyShape } from "./survey/survey-shape.ts";

/** In YAML, `key: 1` and `choices: [1, 2]` are numbers, which `fitShape` takes as the texts that they spell. */
const UNQUOTED = new Map<unknown, z.core.JSONSchema.BaseSchema>([
  [text, { type: ["string", "number", "boolean"] }],
  [expression, { type: ["string", "boolean"] }],
  [key, { type: ["string", "integer"], minimum: 0, maximum: 9 }],
]);

function schemaOf(shape: z.ZodType): z.core.JSONSchema.BaseSchema {
  return z.toJSONSchema(shape, {
    target: "draft-7",
    metadata: NOTES,
    override: ({ zodSchema, jsonSchema }) => void Object.assign(jsonSchema, UNQUOTED.get(zodSchema)),
  });
}

/** That of a flow alone, without surveys. */
export function flowSchema(): object {
  return schemaOf(flowShape);
}

/** What schema/flow.schema.json holds. */
export function jsonSchema(): object {
  const { anyOf, definitions, $schema } = schemaOf(z.union([flowShape, surveyShape]));
  return { $schema, title: "A Ringfence flow or survey", anyOf, definitions };
}
