import { assign } from "xstate";
import type { Effect, EffectScope } from "../../core/effect.ts";
import { FlowError, messageOf } from "../../core/errors.ts";
import { toJson } from "../../core/json.ts";
import { briefingOf } from "../../membrane/briefing.ts";
import { callTool, currentState } from "../../membrane/membrane.ts";
import { runOf } from "../../runtime/own-run.ts";
import type { Run } from "../../runtime/run.ts";
import { type AskingOptions, askingEffect } from "../ask.ts";
import { askBriefed } from "../briefed.ts";
import { resolveModel } from "../model.ts";
import { ratesOf } from "../usage.ts";
import { plannerTurns, type Reply, type Told } from "./planner-turns.ts";

export interface PlannerOptions extends Omit<AskingOptions, "tries"> {
  /** `steps` counts the model's replies, whatever comes of them. With `dollars`, the model needs a price. */
  budget: { steps: number; dollars?: number };
}

export type PlannerMemory = {
  steps: number;
  /** Millionths of a dollar. Null once an answer has had no price. */
  micros: number | null;
  /** Set once the loop has ended. */
  ended: "steps" | "cost" | "error" | null;
  /** The same in words. */
  why: string;
  /** From the model's answer until the next is asked for. */
  reply: Reply | null;
};

export interface Planner {
  /** To spread into the flow's context. */
  context: { planner: PlannerMemory };
  /** To list among the flow's effects. */
  effect: Effect<never, unknown>;
  /** To spread into the state whose actions it picks from. That state's `onDone` is taken when the loop ends. */
  state(effectName: string): {
    initial: "budgeting";
    states: Record<"budgeting" | "asking" | "picking" | "ended", object>;
  };
}

type Work = { stepsLeft: number } | { reply: Reply };
type Asked = { reply: Reply; micros: number | null };
type Done = { plannerTold: Told | null };
type Scene = { context: { planner: PlannerMemory }; event: { output: Asked; error: unknown } };

const MAX_TEXT_LENGTH = 2_000;
const NO_REPLY: Reply = { call: null, text: "", turn: 0 };

const RULES = `You direct a piece of work, one step at a time. A state machine decides what is allowed.
- In each reply call one tool. Only the first call is run, and nobody reads your words.
- The only way to do anything is take_action. If an action is refused, read why, and choose another.
- Every reply costs a step, even one that is refused. The known facts below are always up to date.`;

/** The planner's own effect is not work for it to wait on. */
function viewFor({ view }: Run): Run["view"] {
  return { ...view, working: false };
}

async function choose(
  run: Run,
  stepsLeft: number,
  options: PlannerOptions,
  scope: EffectScope,
): Promise<Asked> {
  const settings = run.services.models ?? { prices: new Map() };
  const { name } = resolveModel(settings, options.model);
  const rates = ratesOf(name, settings.prices);
  if (options.budget.dollars !== undefined && (rates?.textIn === undefined || rates.textOut === undefined))
    throw new Error(`A cost budget needs a price for ${name}. Set its textIn and textOut in MODEL_PRICES.`);
  const view = viewFor(run);
  const briefing = briefingOf(view, RULES);
  briefing.instructions += `\nSteps left, with this one: ${stepsLeft}`;
  const { value, spent } = await askBriefed(
    briefing,
    plannerTurns(await run.journal()),
    scope,
    options.model,
  );
  const [call = null] = value.calls;
  const text = call ? "" : value.text.trim().slice(0, MAX_TEXT_LENGTH);
  return { reply: { call, text, turn: view.turn }, micros: spent.micros };
}

/** The reply is in the journal by now, and the key is its id there, so a second attempt cannot apply it again. */
async function pick(run: Run, reply: Reply, { key }: EffectScope): Promise<Done> {
  const { call, turn } = reply;
  if (!call) return { plannerTold: { reply, result: null } };
  if (call.name === "get_current_state")
    return { plannerTold: { reply, result: toJson(currentState(viewFor(run))) } };
  const sent = { id: key, name: call.name, arguments: JSON.stringify(call.args) };
  const { success, reason, hint, result } = (await callTool(run, sent, { turn, correlationId: key })).output;
  const taken = success && call.name === "take_action";
  return { plannerTold: taken ? null : { reply, result: toJson({ success, reason, hint, result }) } };
}

function statesOf(src: string, { steps, dollars }: PlannerOptions["budget"]): ReturnType<Planner["state"]> {
  const change = (by: (scene: Scene) => Partial<PlannerMemory>): unknown =>
    assign((scene) => ({ planner: { ...scene.context.planner, ...by(scene as never) } }));
  const end = (ended: PlannerMemory["ended"], why: (scene: Scene) => string): object => ({
    target: "ended",
    actions: change((scene) => ({ ended, why: why(scene), reply: null })),
  });
  const onError = end("error", ({ event }) => messageOf(event.error));
  const outOfMoney = {
    guard: ({ context: { planner } }: Scene) => (planner.micros ?? Infinity) >= microsOf(dollars),
    ...end("cost", ({ context }) =>
      context.planner.micros === null
        ? "The model reported no usage, so the cost budget cannot be kept."
        : `The budget of $${dollars} is spent.`,
    ),
  };
  const outOfSteps = {
    guard: ({ context }: Scene) => context.planner.steps >= steps,
    ...end("steps", () => `The budget of ${steps} steps is spent.`),
  };
  const onward = {
    target: "asking",
    actions: change(({ context }) => ({
      steps: context.planner.steps + 1,
      ended: null,
      why: "",
      reply: null,
    })),
  };
  const book = change(({ context: { planner }, event: { output } }) => ({
    reply: output.reply,
    micros: planner.micros === null || output.micros === null ? null : planner.micros + output.micros,
  }));
  return {
    initial: "budgeting",
    states: {
      budgeting: { always: [...(dollars === undefined ? [] : [outOfMoney]), outOfSteps, onward] },
      asking: {
        invoke: {
          src,
          input: ({ context }: Scene) => ({ stepsLeft: steps - context.planner.steps + 1 }),
          onDone: { target: "picking", actions: book },
          onError,
        },
      },
      picking: {
        invoke: {
          src,
          input: ({ context }: Scene) => ({ reply: context.planner.reply }),
          onDone: "budgeting",
          onError,
        },
      },
      ended: { type: "final" },
    },
  };
}

function microsOf(dollars = 0): number {
  return Math.round(dollars * 1_000_000);
}

/**
 * A model that picks a state's next action, through the tools that a voice model has, until the machine leaves
 * the state for good or a budget is spent. It is for a flow with `calls: false`.
 *
 * @example
 * const cook = planner({ budget: { steps: 10, dollars: 0.5 } });
 * // context: { ...cook.context }, effects: { plan: cook.effect }, and among the states:
 * // deciding: { ...cook.state("plan"), meta: { instructions }, on: { SERVE: "served" }, onDone: "gaveUp" }
 */
export function planner(options: PlannerOptions): Planner {
  const { steps, dollars } = Object(options?.budget) as PlannerOptions["budget"];
  if (!Number.isInteger(steps) || steps < 1)
    throw new FlowError("A planner needs budget.steps: a whole number from 1.");
  if (dollars !== undefined && !(Number.isFinite(dollars) && microsOf(dollars) > 0))
    throw new FlowError("A planner's budget.dollars must be a number above 0.");
  // What it picks needs no example: the checker tries every action by itself.
  const costing =
    (micros: number) =>
    (work: Work): Asked | Done =>
      "reply" in work ? { plannerTold: null } : { reply: NO_REPLY, micros };
  const effect = askingEffect<Work, Asked | Done>(
    async (work, scope) => {
      const run = runOf(scope.account);
      if (!run || run.flow.calls)
        throw new FlowError("A planner must be invoked by a state of a flow with calls: false.");
      return "reply" in work ? pick(run, work.reply, scope) : choose(run, work.stepsLeft, options, scope);
    },
    { ...options, outcomes: { free: costing(0), ...(dollars && { costly: costing(microsOf(dollars)) }) } },
  );
  return {
    context: { planner: { steps: 0, micros: 0, ended: null, why: "", reply: null } },
    effect: { ...effect, picks: true },
    state: (effectName) => statesOf(effectName, { steps, dollars }),
  };
}
