import type { z } from "zod";
import type { Effect, Outcomes } from "../core/effect.ts";
import { type Answer, type AskingOptions, ask, askingEffect, type Reading, readJson } from "./ask.ts";
import { inputOf, inputProblemOf, parsedOutcomes, requireInstructions, requireSchemas } from "./contract.ts";
import { jsonSchemaOf } from "./json-schema.ts";

export interface AgentOptions<TInput extends z.ZodType, TOutput extends z.ZodType> extends AskingOptions {
  instructions: string;
  /** What this makes of the state's input is all that the model is sent, besides the instructions. */
  input: TInput;
  /** An object. */
  output: TOutput;
  /** One example of each kind of answer, for `ringfence check` and for scenarios. */
  outcomes: Outcomes<z.output<NoInfer<TInput>>, z.input<NoInfer<TOutput>>>;
  /** Gives the reason, in words for the model, why an answer that fits `output` still cannot be used. */
  check?(
    output: z.output<TOutput>,
    input: z.output<TInput>,
  ): string | undefined | Promise<string | undefined>;
}

/**
 * An effect that asks a text model. `onDone` gets an answer that fits `output`, and `onError` the reason
 * why there is none.
 *
 * @example
 * const summarise = agent({
 *   instructions: "Sum the complaint up in one sentence.",
 *   input: z.object({ complaint: z.string() }),
 *   output: z.object({ summary: z.string().max(200) }),
 *   outcomes: { written: { summary: "The kettle leaks." } },
 * });
 */
export function agent<TInput extends z.ZodType, TOutput extends z.ZodType>(
  options: AgentOptions<TInput, TOutput>,
): Effect<z.input<TInput>, z.output<TOutput>> {
  const { instructions, input, output, check, model, tries } = options;
  requireInstructions(instructions);
  requireSchemas({ input, output });
  const format = jsonSchemaOf(output, "An agent's output");
  const [takes, gives] = [input as z.ZodType<z.output<TInput>>, output as z.ZodType<z.output<TOutput>>];
  return askingEffect<z.input<TInput>, z.output<TOutput>>(
    async (given, scope) => {
      const sent = inputOf(takes, given);
      const read = async ({ text, calls }: Answer): Promise<Reading<z.output<TOutput>>> => {
        if (calls.length > 0) return { invalid: "There are no tools." };
        const reading = readJson(text, gives);
        const invalid = "value" in reading && (await check?.(reading.value, sent));
        return invalid ? { invalid } : reading;
      };
      const turns = [{ user: JSON.stringify(sent) }];
      return (await ask({ instructions, turns, format, read, model, tries }, scope)).value;
    },
    {
      ...options,
      outcomes: parsedOutcomes(options.outcomes, takes, gives),
      inputProblem: (given) => inputProblemOf(input, given),
    },
  );
}
