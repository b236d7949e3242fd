import { z } from "zod";
import { USUAL_LIMITS } from "../core/flow.ts";
import { LOCALES } from "../core/language.ts";
import { ENGLISH } from "../core/phrases.ts";
import { STOCK_LINES } from "../core/stock-lines.ts";
import { stateShape } from "./machine-shape.ts";
import {
  byField,
  expression,
  json,
  key,
  name,
  named,
  names,
  noted,
  oneOrMore,
  someOf,
  text,
  texts,
} from "./shape-parts.ts";
import { valueShape } from "./value-shape.ts";

const params = byField(valueShape);

const action = z
  .strictObject({
    description: text,
    params,
    phrases: texts,
    key,
    consent: z.union([z.literal(true), z.strictObject({ effects: names })]),
  })
  .partial();

const form = z.strictObject({
  description: text.optional(),
  phrases: texts.optional(),
  fields: params,
  ask: byField(text).optional(),
  confirm: names.optional(),
  dependsOn: byField(names).optional(),
  check: byField(expression).optional(),
  among: byField(expression).optional(),
});

const request = form.extend({ label: text, readBack: text, write: name, done: text });

// defineFlow tells the kinds apart, and says which keys go together.
const invariant = z
  .strictObject({
    name: text,
    when: expression,
    never: name,
    from: name,
    after: name,
    in: name,
    on: name,
    leadsTo: names,
    requires: z.union([names, expression]),
    effect: name,
    each: name,
    needs: names,
    atMostOnce: name,
  })
  .partial();

/** What a survey has too. */
export const heading = z.strictObject({
  $schema: z.string().optional(),
  name: z
    .string()
    .regex(/^[a-z][a-z0-9-]{0,62}$/, 'must be lower-case letters, digits and dashes, such as "bank"'),
  version: z
    .int()
    .min(1)
    .max(2 ** 31 - 1)
    .optional(),
  title: text.optional(),
  persona: text.optional(),
  demo: z.record(z.string(), text).optional(),
  locale: z.enum(LOCALES).optional(),
  targets: noted(
    z.record(z.string(), z.union([text, z.strictObject({ to: text, ringMs: z.number().optional() })])),
    "Where a call can be transferred to. A caller who asks for a person goes to the one named person.",
    "targets",
  ).optional(),
  limits: noted(someOf(USUAL_LIMITS, z.number()), "Limits on a call.", "limits").optional(),
  lines: noted(someOf(STOCK_LINES, text), "In place of what a call says for itself.", "lines").optional(),
  phrases: noted(
    someOf(ENGLISH, texts),
    "More ways to say yes, or to ask for a repair.",
    "phrases",
  ).optional(),
});

export const flowShape = heading.extend({
  timeZone: text.optional(),
  translations: z.partialRecord(z.enum(LOCALES), z.record(z.string(), oneOrMore(text))).optional(),
  inputs: params.optional(),
  context: noted(byField(json), "The starting context, as plain values.").optional(),
  fromCall: noted(byField(json), "Context fields that start as an expression of call and input.").optional(),
  identity: expression.optional(),
  actions: named(/^[A-Z][A-Z0-9_]*$/, "must be named in capitals, such as SUBMIT_ID", action).optional(),
  forms: byField(form).optional(),
  requests: byField(request).optional(),
  asides: noted(z.array(name), "Look-ups in the registry that every state offers.").optional(),
  invariants: z.array(invariant).optional(),
  machine: stateShape,
});

export type FormData = z.infer<typeof form>;
export type FlowData = z.infer<typeof flowShape>;
