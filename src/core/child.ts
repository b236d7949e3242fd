import { childInput } from "./child-input.ts";
import type { Effect, Outcomes } from "./effect.ts";
import { FlowError, messageOf } from "./errors.ts";
import type { Flow, FlowWithNoCall } from "./flow.ts";
import type { Saga } from "./saga.ts";
import { isSentByCommand } from "./senders.ts";
import type { Snapshot } from "./snapshot.ts";
import { START } from "./values/samples.ts";

interface ChildEffect extends Effect {
  flow: Flow;
}

/** An optional input may be left out. */
type Given<TInput> = {
  [K in keyof TInput as undefined extends TInput[K] ? never : K]: TInput[K];
} & Partial<TInput>;

/**
 * An effect that runs a flow with no call as a run of its own, for as long as that takes. `onDone` gets its
 * output, and `onError` the reason why it failed. It is stopped if its state is left.
 * `ringfence check` finds its results by searching it, unless `outcomes` names the ones to try.
 *
 * @example
 * effects: { buy: child(purchase) },
 * // buying: { invoke: { src: "buy", input: ({ context }) => ({ items: context.items }), onDone: "cooking", onError: "closed" } }
 */
export function child<TInput, TOutput>(
  flow: FlowWithNoCall<TInput, TOutput>,
  { outcomes }: { outcomes?: NoInfer<Outcomes<TInput, TOutput>> } = {},
): Effect<Given<TInput>, TOutput> {
  if (flow?.kind !== "ringfence.flow" || flow.calls)
    throw new FlowError("child() takes a flow from defineFlow() that has calls: false.");
  const [unsent] = [...flow.actions].find(([, action]) => isSentByCommand(action)) ?? [];
  if (unsent) throw new FlowError(`${flow.name} cannot be a child, as no command sends ${unsent} to one.`);
  const made: ChildEffect = {
    flow,
    run() {
      throw new FlowError(`The child flow ${flow.name} must be invoked by a state.`);
    },
    // Only a fork with effects off counts it, and there it ends at once.
    timeoutMs: 30_000,
    readOnly: [...flow.effects.values()].every((it) => !("steps" in it) && it.readOnly),
    ...(outcomes && { outcomes }),
    inputProblem(input) {
      try {
        return void childInput(flow, input, START);
      } catch (error) {
        return messageOf(error);
      }
    },
  };
  return made as Effect<unknown, never>;
}

export function childOf(effect: Effect | Saga | undefined): Flow | undefined {
  return (effect as Partial<ChildEffect> | undefined)?.flow;
}

/** The flows that these effects run as children, at any depth. */
export function childrenIn(name: string, effects: ReadonlyMap<string, Effect | Saga>): Flow[] {
  for (const [effectName, effect] of effects) {
    if ("steps" in effect && effect.steps.some(({ run, undo }) => childOf(run) ?? childOf(undo)))
      throw new FlowError(`effects.${effectName}: a child flow cannot be a step of a saga. Give it a state.`);
  }
  const own = [...effects.values()].flatMap((it) => childOf(it) ?? []);
  const all = [...new Set(own.flatMap((it) => [it, ...it.children]))];
  const twice = [name, ...all.map((it) => it.name)].find((it, at, names) => names.indexOf(it) !== at);
  if (twice)
    throw new FlowError(`Two different flows are named "${twice}", counting child flows. Rename one.`);
  return all;
}

/** The keys of the children that a run still has a use for. A parked run keeps its own. */
export function childKeys({ effects, parked, recorded }: Snapshot): string[] {
  if (recorded) return [];
  return Object.entries({ ...effects, ...parked?.effects }).flatMap(([key, open]) => (open.child ? key : []));
}
