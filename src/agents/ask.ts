import type { ToolsInput } from "@mastra/core/agent";
import type { z } from "zod";
import {
  type Effect,
  type EffectScope,
  type Outcomes,
  type RetryPolicy,
  TryLaterError,
} from "../core/effect.ts";
import { FlowError } from "../core/errors.ts";
import { isRecord, type Json, type JsonObject } from "../core/json.ts";
import type { Spend } from "../core/text-model.ts";
import { canBeStrict, issuesOf } from "./json-schema.ts";
import { type AgentModel, loadMastra, mastraAgent, resolveModel } from "./model.ts";
import { modelFault } from "./model-fault.ts";
import { spendOf, sumOf } from "./usage.ts";

export interface AskingOptions {
  /** Defaults to the one that AGENT_MODEL names. */
  model?: AgentModel;
  /** How many answers the model may give in all, the first included. Defaults to 3. */
  tries?: number;
  /** For each attempt, with all of its tries. Defaults to 120 s. */
  timeoutMs?: number;
  /** After a rate limit, a server error, a time-out or a crash. As for any effect. */
  retry?: Partial<Omit<RetryPolicy, "when">>;
}

export type ToolCall = { name: string; args: Json };

/** A call of a tool always comes with its result. */
export type Turn = { user: string } | { assistant: string } | { call: ToolCall; result: Json };

export interface Answer {
  text: string;
  /** `args` is null if they were not JSON. No tool has been run. */
  calls: ToolCall[];
}

export type Reading<T> = { value: T } | { invalid: string };

export interface Question<T> extends Pick<AskingOptions, "model" | "tries"> {
  instructions: string;
  turns: readonly Turn[];
  /** From `jsonSchemaOf`, as are the tools' inputs. */
  format?: JsonObject;
  tools?: Record<string, { description: string; input: JsonObject }>;
  /** Mastra's own, in place of `tools`. They are not run either. */
  mastraTools?: ToolsInput;
  /** An answer that is invalid is put back to the model with the reason. */
  read(answer: Answer): Reading<T> | Promise<Reading<T>>;
}

/** It is journalled, and sent again in each later try. */
const MAX_ANSWER_CHARS = 200_000;

function messagesOf(turn: Turn, at: number): object[] {
  if ("user" in turn) return [{ role: "user", content: turn.user }];
  if ("assistant" in turn) return [{ role: "assistant", content: turn.assistant }];
  // Nine letters and digits, which is all that some providers take.
  const call = { toolCallId: `call${String(at).padStart(5, "0")}`, toolName: turn.call.name };
  return [
    { role: "assistant", content: [{ type: "tool-call", ...call, input: turn.call.args ?? {} }] },
    {
      role: "tool",
      content: [{ type: "tool-result", ...call, output: { type: "json", value: turn.result } }],
    },
  ];
}

function putBack({ text, calls }: Answer, reason: string): Turn[] {
  if (calls.length > 0) return calls.map((call) => ({ call, result: { error: `Not run. ${reason}` } }));
  const again = { user: `That answer cannot be used. ${reason} Answer again, in full.` };
  return text.trim() && text.length <= MAX_ANSWER_CHARS ? [{ assistant: text }, again] : [again];
}

/**
 * Asks a model from inside an `askingEffect`, and books each answer. `spent` covers every answer of this
 * invocation, in earlier attempts too.
 *
 * @example
 * const { value, spent } = await ask({ instructions, turns: [{ user: "Go." }], tools, read }, scope);
 */
export async function ask<T>(
  { instructions, turns, format, tools = {}, mastraTools, read, model: own, tries = 3 }: Question<T>,
  { account, signal, now }: Pick<EffectScope, "account" | "signal" | "now">,
): Promise<{ value: T; spent: Spend }> {
  if (!account)
    throw new FlowError("An agent must be invoked by a state, and not called from another effect.");
  const model = resolveModel(account.settings, own);
  const agent = await mastraAgent({ name: "agent", instructions, model });
  const [, { noopLogger: logger }] = await loadMastra();
  const strict = { strictJsonSchema: canBeStrict(format) };
  const options = {
    abortSignal: signal,
    maxSteps: 1,
    modelSettings: { maxRetries: 0 },
    clientTools: Object.fromEntries(
      Object.entries(tools).map(([id, { description, input }]) => [
        id,
        { id, description, inputSchema: input },
      ]),
    ),
    ...(mastraTools && { clientTools: mastraTools }),
    ...(format && {
      structuredOutput: { schema: format, errorStrategy: "warn", logger },
      providerOptions: { openai: strict, openaiCompatible: strict },
    }),
  };

  const spends = await account.booked();
  const history = [...turns];
  for (;;) {
    signal.throwIfAborted();
    const result = await agent
      .generate(history.flatMap(messagesOf) as never, options as never)
      .catch((error) => {
        throw modelFault(error, model, now);
      });
    if (result.finishReason === "aborted") throw new TryLaterError("The request was aborted.");
    if (result.error) throw modelFault(result.error, model, now);
    const spend = spendOf(result.totalUsage, model.name, account.settings.prices);
    spends.push(spend);
    await account.book(model.name, spend);

    const calls = result.toolCalls.map(({ payload }) => ({
      name: payload.toolName,
      args: (payload.args ?? null) as Json,
    }));
    const answer = { text: result.text, calls };
    const reading =
      JSON.stringify(answer).length > MAX_ANSWER_CHARS
        ? { invalid: `It is longer than ${MAX_ANSWER_CHARS} characters.` }
        : await read(answer);
    if ("value" in reading) return { value: reading.value, spent: sumOf(spends) };
    if (spends.length >= tries) {
      const count = spends.length === 1 ? "1 try" : `${spends.length} tries`;
      throw new Error(`The model ${model.name} gave no usable answer in ${count}. ${reading.invalid}`);
    }
    history.push(...putBack(answer, reading.invalid));
  }
}

function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isRecord(value)) return value;
  const kept = Object.entries(value).filter(([, it]) => it !== null);
  return Object.fromEntries(kept.map(([key, it]) => [key, withoutNulls(it)]));
}

export function readValue<T>(value: unknown, schema: z.ZodType<T>): Reading<T> {
  const parsed = schema.safeParse(value);
  if (parsed.success) return { value: parsed.data };
  // For some providers, Mastra has the model write null for a field that is left out.
  const lenient = schema.safeParse(withoutNulls(value));
  return lenient.success ? { value: lenient.data } : { invalid: issuesOf(parsed.error) };
}

export function readJson<T>(text: string, schema: z.ZodType<T>): Reading<T> {
  let value: unknown;
  try {
    value = JSON.parse(text.trim().replace(/^```(?:json)?([\s\S]*)```$/, "$1"));
  } catch {
    return { invalid: "It is not JSON." };
  }
  return readValue(value, schema);
}

/** An effect whose `run` may call `ask`. It changes nothing, so it is simply asked again after any mishap. */
export function askingEffect<TInput, TOutput>(
  run: (input: TInput, scope: EffectScope) => Promise<TOutput>,
  options: AskingOptions & Pick<Effect, "inputProblem"> & { outcomes?: Outcomes<TInput, TOutput> },
): Effect<TInput, TOutput> {
  const { model, tries = 1, timeoutMs = 120_000, retry, outcomes, inputProblem } = options;
  if (!Number.isInteger(tries) || tries < 1)
    throw new FlowError("An agent's tries must be a whole number from 1.");
  return {
    run,
    timeoutMs,
    readOnly: true,
    asks: model ? "own_model" : "default_model",
    ...(retry && { retry }),
    ...(outcomes && { outcomes }),
    ...(inputProblem && { inputProblem }),
  };
}
