import { z } from "zod";
import type { Json } from "../core/json.ts";
import { byField, noted, text, texts } from "./shape-parts.ts";

const example: z.ZodType<Json> = noted(
  z.lazy(() => z.union([text, z.array(example), byField(example)])),
  "What a caller might say, for ringfence check to try.",
  "example",
);

const common = {
  label: text.optional(),
  examples: z.array(example).optional(),
  optional: z.boolean().optional(),
};
const bounds = { min: z.int().optional(), max: z.int().optional() };

const typed = <const TType extends string, TOwn extends z.ZodRawShape>(type: TType, own: TOwn) =>
  z.strictObject({ type: z.literal(type), ...own, ...common });

const SIMPLE = [
  typed("digits", {
    length: z.int().min(1).max(32),
    secret: z.union([z.boolean(), z.strictObject({ spoken: z.boolean() })]).optional(),
  }),
  typed("integer", bounds),
  typed("money", {}),
  typed("date", { when: z.enum(["future", "past"]).optional() }),
  typed("time", { between: z.tuple([text, text]).optional() }),
  typed("phone", { country: text.optional() }),
  typed("email", {}),
  typed("personName", { keypad: z.boolean().optional() }),
  typed("code", { pattern: text }),
  typed("choice", { options: texts.min(1) }),
  typed("text", {}),
] as const;

const bare = z.enum(["integer", "money", "date", "time", "phone", "email", "personName", "text"]);

type Common = z.infer<z.ZodObject<typeof common>>;

export type ValueData =
  | z.infer<typeof bare>
  | z.infer<(typeof SIMPLE)[number]>
  | (Common & { type: "list"; item: ValueData; min?: number; max?: number })
  | (Common & { type: "record"; fields: Record<string, ValueData> });

const inner = z.lazy(() => valueShape);

export const valueShape: z.ZodType<ValueData> = noted(
  z.union([
    bare,
    z.discriminatedUnion("type", [
      ...SIMPLE,
      typed("list", { item: inner, ...bounds }),
      typed("record", { fields: byField(inner) }),
    ]),
  ]),
  "A value type: its name, or a map of its type and options.",
  "value",
);
