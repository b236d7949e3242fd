import { assign } from "xstate";
import type { Effect } from "../../core/effect.ts";
import { FlowError, messageOf } from "../../core/errors.ts";

interface Member {
  name: string;
  effect: Effect;
  input(context: never): unknown;
}

type Board<TDone> = { [K in keyof TDone]: TDone[K] | null } & { failure: string };

/** `TBefore` has the outputs of the stages before the last, and `TDone` those of all. */
export interface Team<TContext, TEffects, TBefore, TDone> {
  /** A new stage, which starts when every member of the one before has ended. */
  next<const TName extends string, TInput, TOutput>(
    name: TName,
    effect: Effect<TInput, TOutput>,
    input: (context: TContext & TDone) => NoInfer<TInput>,
  ): Team<TContext, TEffects & Record<TName, Effect<TInput, TOutput>>, TDone, TDone & Record<TName, TOutput>>;
  /** Another member of the last stage. They work at the same time, so neither is given the other's output. */
  alongside<const TName extends string, TInput, TOutput>(
    name: TName,
    effect: Effect<TInput, TOutput>,
    input: (context: TContext & TBefore) => NoInfer<TInput>,
  ): Team<
    TContext,
    TEffects & Record<TName, Effect<TInput, TOutput>>,
    TBefore,
    TDone & Record<TName, TOutput>
  >;
  /** For the flow's `effects`. */
  readonly effects: { [K in keyof TEffects]: TEffects[K] };
  /** For the flow's `context`: each member's latest output under its name, and why the last round failed. */
  readonly context: Board<TDone>;
  /** The state that runs the stages in order. After a failure it lets the stage end, and starts no other. */
  state<const TOnDone extends string, const TOnFailure extends string>(targets: {
    done: TOnDone;
    failed: TOnFailure;
  }): {
    states: Record<string, Record<never, never>>;
    onDone: [{ target: TOnFailure }, { target: TOnDone }];
  };
}

const FINISHED = "finished";
const RESERVED = [FINISHED, "failure"];

const failed = ({ context }: { context: { failure: string } }): boolean => context.failure !== "";

function invoking({ name, input }: Member, onDone: string, onError: string): object {
  return {
    invoke: {
      src: name,
      input: ({ context }: { context: never }) => input(context),
      onDone: { target: onDone, actions: assign(({ event }) => ({ [name]: event.output })) },
      onError: {
        target: onError,
        actions: assign(({ event }) => ({ failure: `${name} failed. ${messageOf(event.error)}` })),
      },
    },
  };
}

function stageState(stage: readonly Member[], following: string): object {
  if (stage[0] && stage.length === 1) return invoking(stage[0], following, FINISHED);
  const regions = stage.map((member) => [
    member.name,
    { initial: "working", states: { working: invoking(member, "ended", "ended"), ended: { type: "final" } } },
  ]);
  const onDone =
    following === FINISHED ? FINISHED : [{ guard: failed, target: FINISHED }, { target: following }];
  return { type: "parallel", states: Object.fromEntries(regions), onDone };
}

/** Such as "cookingAndFeedback". */
function stageName(stage: readonly Member[]): string {
  return stage
    .map(({ name }, at) => (at === 0 ? name : name.replace(/^./, (it) => it.toUpperCase())))
    .join("And");
}

function teamOf(stages: readonly (readonly Member[])[]): object {
  const members = stages.flat();
  const joining = (name: string, effect: Effect, input: Member["input"]): Member => {
    if (!/^[a-z][a-zA-Z\d]*$/.test(name) || [...RESERVED, ...members.map((it) => it.name)].includes(name))
      throw new FlowError(
        `A team's member cannot be named "${name}". Give each a name of its own, such as buying, other than ${RESERVED.join(" and ")}.`,
      );
    return { name, effect, input };
  };
  return {
    next: (...member: Parameters<typeof joining>) => teamOf([...stages, [joining(...member)]]),
    alongside: (...member: Parameters<typeof joining>) =>
      teamOf([...stages.slice(0, -1), [...(stages.at(-1) ?? []), joining(...member)]]),
    effects: Object.fromEntries(members.map(({ name, effect }) => [name, effect])),
    context: { ...Object.fromEntries(members.map(({ name }) => [name, null])), failure: "" },
    state(targets: { done: string; failed: string }) {
      if (stages.length === 0) throw new FlowError("A team needs a member. Add one with next().");
      const names = stages.map(stageName);
      const states = stages.map((stage, at) => [names[at], stageState(stage, names[at + 1] ?? FINISHED)]);
      return {
        entry: assign({ failure: "" }),
        initial: names[0],
        states: { ...Object.fromEntries(states), [FINISHED]: { type: "final" } },
        onDone: [{ guard: failed, target: targets.failed }, { target: targets.done }],
      };
    },
  };
}

/**
 * Agents, child flows or other effects that work in stages, each given what those before it have made.
 * `TContext` is what they need of the flow's own context.
 *
 * @example
 * const desk = team<{ topic: string }>()
 *   .next("draft", writer, ({ topic }) => ({ topic }))
 *   .next("facts", checker, ({ draft }) => draft)
 *   .alongside("headline", editor, ({ draft }) => draft);
 * // context: { topic: "", ...desk.context }, effects: desk.effects,
 * // states: { writing: desk.state({ done: "published", failed: "spiked" }), ... }
 */
export function team<TContext>(): Team<TContext, unknown, unknown, unknown> {
  return teamOf([]) as never;
}
