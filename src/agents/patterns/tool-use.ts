import type { z } from "zod";
import { DeclinedError, type Effect } from "../../core/effect.ts";
import { FlowError } from "../../core/errors.ts";
import type { Json } from "../../core/json.ts";
import type { ToolCall } from "../ask.ts";
import { DAY_MS, type PieceState, requireCount, requireName, type Step, update } from "./piece.ts";
import {
  type Asked,
  type Move,
  type Tool,
  type ToolAgentOptions,
  type ToolResult,
  toolAgent,
} from "./tool-agent.ts";

/** `answer` is set in `answered`, and `problem` in `gaveUp`. */
type Progress<TAnswer> = { results: ToolResult[]; answer: TAnswer | null; problem: string };

interface Wiring<TContext, TInput> {
  input(context: TContext): TInput;
  /** Whether an operator must approve this call before it runs. */
  needsApproval?(context: TContext, call: ToolCall): boolean;
  /** How long an operator has. Defaults to a day. */
  approvalMs?: number;
}

export interface ToolUse<TName extends string, TInput, TAnswer, TTools extends Record<string, Tool>> {
  context: Record<TName, Progress<TAnswer>> & Record<`${TName}Call`, ToolCall | null>;
  effects: Record<TName, Effect<Asked, Move>> & { [K in keyof TTools]: TTools[K]["effect"] };
  /** It starts afresh each time that it is entered, and its `onDone` is taken however it ends. */
  state<TContext>(
    wiring: Wiring<TContext, TInput>,
  ): PieceState<"asking", "approving" | "running" | "answered" | "gaveUp">;
}

/**
 * A model that may ask for tools. The machine runs each as an effect, and asks the model again with the result.
 *
 * @example
 * const chef = toolUse("chef", { instructions, input, output, outcomes, tools: { getInventory } });
 * // Spread chef.context and chef.effects into the flow's, and then:
 * cooking: { ...chef.state({ input: ({ wish }: Context) => ({ wish }) }), onDone: "done" }
 */
export function toolUse<
  const TName extends string,
  TInput extends z.ZodType,
  TOutput extends z.ZodType,
  TTools extends Record<string, Tool>,
>(
  name: TName,
  options: ToolAgentOptions<TInput, TOutput, TTools>,
): ToolUse<TName, z.input<TInput>, z.output<TOutput>, TTools> {
  const { tools = {} as TTools, maxCalls = 5 } = options;
  const toolNames = Object.keys(tools);
  requireName("toolUse()", name);
  requireCount("maxCalls", maxCalls);
  for (const tool of toolNames) requireName(`The tool ${tool}`, tool);
  if (toolNames.length === 0) throw new FlowError(`${name} has no tools. Use agent() for a model with none.`);
  if (toolNames.includes(name)) throw new FlowError(`${name} has a tool of its own name. Rename one.`);

  const callField = `${name}Call`;
  const fresh = { [name]: { results: [], answer: null, problem: "" }, [callField]: null };
  const progress = ({ context }: Step): Progress<unknown> => context[name] as Progress<unknown>;
  const call = ({ context }: Step): ToolCall => context[callField] as ToolCall;
  const end = <TEvent>(target: string, how: (event: TEvent) => Partial<Progress<unknown>>): object => ({
    target,
    actions: update<TEvent>((step) => ({
      [name]: { ...progress(step), ...how(step.event) },
      [callField]: null,
    })),
  });
  const keep = <TEvent>(result: (event: TEvent) => { output: Json } | { error: string }): unknown =>
    update<TEvent>((step) => {
      const results = [...progress(step).results, { ...call(step), ...result(step.event) }];
      return { [name]: { ...progress(step), results }, [callField]: null };
    });

  const running = (tool: string): object => ({
    invoke: {
      src: tool,
      input: (step: Step) => call(step).args,
      onDone: { target: "over", actions: keep<{ output: Json }>(({ output }) => ({ output })) },
      onError: {
        target: "over",
        // Any other error's words were not written to leave the house.
        actions: keep<{ error: Error }>(({ error }) => ({
          error: error instanceof DeclinedError ? error.message : "The tool failed.",
        })),
      },
    },
  });

  const state = ({ input, needsApproval, approvalMs = DAY_MS }: Wiring<never, unknown>): object => {
    type Done = { output: Move };
    const asksFor = update<{ output: { call: ToolCall } }>(({ event }) => ({
      [callField]: event.output.call,
    }));
    const approving = {
      meta: { approval: { title: `Let ${name} use {${callField}.name}`, show: [callField] } },
      after: { [approvalMs]: end("gaveUp", () => ({ problem: "No operator decided in time." })) },
      on: {
        "operator.approved": "running",
        "operator.denied": {
          target: "asking",
          actions: keep<{ note: string }>(({ note }) => ({
            error: `An operator denied this call. ${note}`.trim(),
          })),
        },
      },
    };
    const toApproval = {
      guard: ({ context, event }: Step<{ output: { call: ToolCall } }>) =>
        needsApproval?.(context as never, event.output.call),
      target: "approving",
      actions: asksFor,
    };
    return {
      initial: { target: "asking", actions: update(() => fresh) },
      states: {
        asking: {
          invoke: {
            src: name,
            input: (step: Step) => ({ input: input(step.context as never), results: progress(step).results }),
            onDone: [
              {
                guard: ({ event }: Step<Done>) => "answer" in event.output,
                ...end<{ output: { answer: unknown } }>("answered", ({ output }) => output),
              },
              {
                guard: (step: Step) => progress(step).results.length >= maxCalls,
                ...end("gaveUp", () => ({ problem: `The model asked for more than ${maxCalls} calls.` })),
              },
              ...(needsApproval ? [toApproval] : []),
              { target: "running", actions: asksFor },
            ],
            onError: end<{ error: Error }>("gaveUp", ({ error }) => ({ problem: error.message })),
          },
        },
        ...(needsApproval && { approving }),
        running: {
          initial: "choosing",
          states: {
            choosing: {
              always: toolNames.map((tool) => ({
                guard: (step: Step) => call(step).name === tool,
                target: `use-${tool}`,
              })),
            },
            ...Object.fromEntries(toolNames.map((tool) => [`use-${tool}`, running(tool)])),
            over: { type: "final" },
          },
          onDone: "asking",
        },
        answered: { type: "final" },
        gaveUp: { type: "final" },
      },
    };
  };

  const effects = Object.fromEntries(Object.entries(tools).map(([tool, { effect }]) => [tool, effect]));
  const asker = toolAgent({ ...options, maxCalls } as never);
  return { context: fresh, effects: { [name]: asker, ...effects }, state } as never;
}
