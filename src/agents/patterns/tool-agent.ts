import type { z } from "zod";
import type { Effect } from "../../core/effect.ts";
import { FlowError } from "../../core/errors.ts";
import { type Json, toJson } from "../../core/json.ts";
import type { Saga } from "../../core/saga.ts";
import { holdsSecret } from "../../core/values/secret.ts";
import type { AgentOptions } from "../agent.ts";
import { type Answer, ask, askingEffect, type Reading, readJson, readValue, type ToolCall } from "../ask.ts";
import { inputOf, inputProblemOf, parsedOutcomes, requireInstructions, requireSchemas } from "../contract.ts";
import { jsonSchemaOf } from "../json-schema.ts";

export interface Tool {
  description: string;
  /** What the model must give. It becomes the effect's input. */
  input: z.ZodType;
  /** Arguments for `ringfence check` to try. Defaults to `{}`. */
  example?: object;
  effect: Effect | Saga;
}

/** A call, with what its effect returned, or why it returned nothing. The model is sent all of it. */
export type ToolResult = ToolCall & ({ output: Json } | { error: string });

export interface ToolAgentOptions<TInput extends z.ZodType, TOutput extends z.ZodType, TTools>
  extends Omit<AgentOptions<TInput, TOutput>, "check"> {
  tools: TTools;
  /** How many calls the model may ask for, denied and failed ones included. Defaults to 5. */
  maxCalls?: number;
  /** As an agent's, and it also gets the calls so far. */
  check?(
    output: z.output<TOutput>,
    input: z.output<TInput>,
    results: ToolResult[],
  ): string | undefined | Promise<string | undefined>;
}

export type Asked = { input: unknown; results: ToolResult[] };
export type Move = { call: ToolCall } | { answer: unknown };

/** One turn of a model that has tools. It gives the call that the model asks for, and never runs it. */
export function toolAgent(
  options: ToolAgentOptions<z.ZodType, z.ZodType, Record<string, Tool>> & { maxCalls: number },
): Effect<Asked, Move> {
  const { instructions, input, output, check, model, tries, maxCalls } = options;
  requireInstructions(instructions);
  requireSchemas({ input, output });
  const format = jsonSchemaOf(output, "An agent's output");
  const tools = new Map(Object.entries(options.tools));
  const offered = Object.fromEntries(
    [...tools].map(([name, { description, input }]) => [
      name,
      { description, input: jsonSchemaOf(input, `The input of the tool ${name}`) },
    ]),
  );

  const readCall = ({ name, args }: ToolCall): Reading<Move> => {
    const tool = tools.get(name);
    if (!tool) return { invalid: `There is no such tool. There is: ${[...tools.keys()].join(", ")}.` };
    const reading = readValue(args, tool.input);
    if ("invalid" in reading) return { invalid: `The arguments of ${name} do not fit. ${reading.invalid}` };
    const call = { name, args: toJson(reading.value) };
    return holdsSecret(call.args) ? { invalid: "The arguments name a secret." } : { value: { call } };
  };
  const calling = [...tools].map(([name, { example = {} }]) => {
    const reading = readCall({ name, args: toJson(example) });
    if ("invalid" in reading) throw new FlowError(`The tool ${name} needs an example. ${reading.invalid}`);
    return [name, reading.value];
  });
  const answering = Object.entries(parsedOutcomes(options.outcomes, input, output)).map(([name, it]) => {
    if (tools.has(name))
      throw new FlowError(`${name} is the name of both an outcome and a tool. Rename one.`);
    return [name, (asked: Asked) => ({ answer: typeof it === "function" ? it(asked.input) : it })];
  });

  return askingEffect<Asked, Move>(
    async ({ input: given, results }, scope) => {
      const sent = inputOf(input, given);
      if (holdsSecret(results)) throw new FlowError("A tool gave a secret, which no model is sent.");
      const read = async ({ text, calls: [call] }: Answer): Promise<Reading<Move>> => {
        if (call)
          return results.length < maxCalls ? readCall(call) : { invalid: "No more calls are allowed." };
        const reading = readJson(text, output);
        if ("invalid" in reading) return reading;
        const invalid = await check?.(reading.value, sent, results);
        return invalid ? { invalid } : { value: { answer: reading.value } };
      };
      const turns = [
        { user: JSON.stringify(sent) },
        ...results.map((call) => ({ call, result: "error" in call ? { error: call.error } : call.output })),
      ];
      return (await ask({ instructions, turns, format, tools: offered, read, model, tries }, scope)).value;
    },
    {
      ...options,
      outcomes: Object.fromEntries([...calling, ...answering]),
      inputProblem: (asked) => inputProblemOf(input, Object(asked).input),
    },
  );
}
