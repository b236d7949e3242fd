import type { z } from "zod";
import type { Outcomes } from "../core/effect.ts";
import { FlowError } from "../core/errors.ts";
import { toJson } from "../core/json.ts";
import { holdsSecret } from "../core/values/secret.ts";
import type { Reading } from "./ask.ts";
import { issuesOf } from "./json-schema.ts";

/** What may be sent to a model: only what the schema declares, and never a secret's handle. */
export function readInput<T>(schema: z.ZodType<T>, input: unknown): Reading<T> {
  // A state that gives no input is journalled as giving null.
  const parsed = schema.safeParse(input ?? {});
  if (!parsed.success) return { invalid: `Its input does not fit its schema. ${issuesOf(parsed.error)}` };
  if (holdsSecret(toJson(parsed.data)))
    return { invalid: "Its input holds a secret, which no model is sent." };
  return { value: parsed.data };
}

export function inputOf<T>(schema: z.ZodType<T>, input: unknown): T {
  const reading = readInput(schema, input);
  if ("invalid" in reading) throw new FlowError(`The agent was not asked. ${reading.invalid}`);
  return reading.value;
}

export function inputProblemOf(schema: z.ZodType, input: unknown): string | undefined {
  const reading = readInput(schema, input);
  return "invalid" in reading ? reading.invalid : undefined;
}

/** Examples of a model's answers, as the effect would give them. A function is checked each time it is called. */
export function parsedOutcomes<TOutput>(
  outcomes: Outcomes<never, unknown> | undefined,
  input: z.ZodType,
  output: z.ZodType<TOutput>,
): Outcomes<unknown, TOutput> {
  const entries = Object.entries(outcomes ?? {});
  if (entries.length === 0)
    throw new FlowError("An agent needs outcomes: an example of each kind of answer, for ringfence check.");
  return Object.fromEntries(
    entries.map(([name, example]) => {
      const parse = (answer: unknown): TOutput => {
        const parsed = output.safeParse(answer);
        if (parsed.success) return parsed.data;
        throw new FlowError(`The outcome ${name} does not fit the agent's output. ${issuesOf(parsed.error)}`);
      };
      if (typeof example !== "function") return [name, parse(example)];
      return [name, (given: unknown) => parse(example(input.safeParse(given ?? {}).data ?? given))];
    }),
  );
}

export function requireSchemas(schemas: Record<string, unknown>): void {
  for (const [name, schema] of Object.entries(schemas)) {
    if (typeof Object(schema).safeParse !== "function")
      throw new FlowError(`An agent's ${name} must be a zod schema, such as z.object({ dish: z.string() }).`);
  }
}

export function requireInstructions(instructions: unknown): void {
  if (typeof instructions !== "string" || !instructions.trim())
    throw new FlowError("An agent needs instructions: the text that tells the model its job.");
}
