import { type Effect, type EffectFunction, type EffectOptions, effect } from "./effect.ts";
import { FlowError } from "./errors.ts";
import type { Flow } from "./flow.ts";
import type { Ending, Failure } from "./input.ts";
import { isRecord, type Json, type JsonObject } from "./json.ts";
import type { OpenEffect } from "./snapshot.ts";

export interface SagaStep {
  name: string;
  run: Effect;
  undo?: Effect;
}

type Work<TInput, TOutput> = EffectFunction<TInput, TOutput> | Effect<TInput, TOutput>;

export interface Saga<TInput = never, TOutput = unknown> {
  readonly steps: readonly SagaStep[];
  /** Never set. It carries the types. */
  readonly types?: (input: TInput) => TOutput;
}

export interface SagaBuilder<TInput, TDone> extends Saga<TInput, TDone> {
  /** `run` gets the saga's input, with each earlier output under its step's name. `undo` gets this step's too. */
  step<const TName extends string, TOutput>(
    name: TName,
    run: Work<TInput & TDone, TOutput>,
    undo?: Work<TInput & TDone & Record<TName, NoInfer<TOutput>>, unknown>,
  ): SagaBuilder<TInput, TDone & Record<TName, TOutput>>;
}

/**
 * Several writes that a state invokes as one effect. When a step fails, those before it are undone, last first,
 * and then `onError` gets that step's error. `onDone` gets each step's output under its name.
 *
 * @example
 * const trip = saga<Trip>({ timeoutMs: 10_000 })
 *   .step("flight", bookFlight, cancelFlight)
 *   .step("hotel", bookHotel);
 */
export function saga<TInput extends object>(options: EffectOptions = {}): SagaBuilder<TInput, unknown> {
  const whole = (work: Work<never, unknown>): Effect =>
    typeof work === "function" ? effect(work, options) : work;
  const builder = <TDone>(steps: readonly SagaStep[]): SagaBuilder<TInput, TDone> => ({
    steps,
    step: (name, run, undo) =>
      builder([...steps, { name, run: whole(run), ...(undo && { undo: whole(undo) }) }]),
  });
  return builder([]);
}

export interface SagaProgress {
  /** That of the whole invocation. Each step's key is made from it. */
  key: string;
  step: string;
  outputs: JsonObject;
  /** Set once a step has failed, and `step` is being undone. */
  failure?: Failure;
}

export function stepsOf(flow: Flow, name: string): readonly SagaStep[] | undefined {
  const found = flow.effects.get(name);
  return found && "steps" in found ? found.steps : undefined;
}

/** The code that an open effect stands for, with its input. */
export function workOf(
  flow: Flow,
  { name, input, saga }: OpenEffect,
): { effect: Effect; input: Json } | undefined {
  const found = flow.effects.get(name);
  if (!found || "steps" in found !== Boolean(saga)) return undefined;
  if (!("steps" in found)) return { effect: found, input };
  const step = found.steps.find((it) => it.name === saga?.step);
  const work = saga?.failure ? step?.undo : step?.run;
  return work && { effect: work, input: { ...(input as JsonObject), ...saga?.outputs } };
}

/** Whether this flow's saga has, before the open step, just those steps that the run has been through. */
export function samePast(flow: Flow, { name, saga }: OpenEffect): boolean {
  if (!saga) return true;
  const names = (stepsOf(flow, name) ?? []).map((step) => step.name);
  const past = [...Object.keys(saga.outputs), saga.step];
  const upToOpen = (all: string[]): string => all.slice(0, all.indexOf(saga.step) + 1).join();
  return upToOpen(names) === upToOpen(past);
}

export function titleOf({ name, saga }: OpenEffect): string {
  if (!saga) return name;
  return saga.failure ? `The undoing of ${name}'s ${saga.step}` : `${name}'s ${saga.step}`;
}

function opened(open: OpenEffect, saga: SagaProgress, at: number): Record<string, OpenEffect> {
  const { attempt: _, doubtful: __, ...rest } = open;
  return { [`${saga.key}:${saga.step}${saga.failure ? ":undo" : ""}`]: { ...rest, saga, dueAt: at } };
}

/** An invocation as the snapshot lists it. A saga is listed by the one step that is under way. */
export function openEffect(
  flow: Flow,
  key: string,
  open: OpenEffect,
  at: number,
): Record<string, OpenEffect> {
  const steps = stepsOf(flow, open.name) ?? [];
  const [first] = steps;
  if (!first) return { [key]: { ...open, dueAt: at } };
  if (open.input !== null && !isRecord(open.input))
    throw new FlowError(`${open.name} is a saga, so its input must be an object.`);
  const hidden = steps.find(({ name }) => Object.hasOwn(Object(open.input), name));
  if (hidden) {
    throw new FlowError(
      `${open.name} has a step and an input named ${hidden.name}, and the step's output would hide the input. Rename one.`,
    );
  }
  return opened(open, { key, step: first.name, outputs: {} }, at);
}

/** What follows a step of a saga: the next thing to run, or how the whole has ended. */
export function afterStep(
  flow: Flow,
  open: OpenEffect,
  ending: Ending,
  at: number,
): { next: Record<string, OpenEffect> } | { ending: Ending } {
  const { saga } = open;
  if (!saga) return { ending };
  const steps = stepsOf(flow, open.name) ?? [];
  const index = steps.findIndex(({ name }) => name === saga.step);
  if (!samePast(flow, open)) throw new FlowError(`The steps of ${open.name} have changed since it began.`);
  if (saga.failure && ending.status === "failed")
    throw new FlowError(`${titleOf(open)} failed: ${ending.error}`);

  const failure = ending.status === "failed" ? ending : saga.failure;
  if (failure) {
    const undone = steps.slice(0, index).findLast(({ undo }) => undo);
    return undone ? { next: opened(open, { ...saga, step: undone.name, failure }, at) } : { ending: failure };
  }
  const outputs = { ...saga.outputs, [saga.step]: (ending.status === "done" ? ending.output : null) ?? null };
  const following = steps[index + 1];
  return following
    ? { next: opened(open, { ...saga, step: following.name, outputs }, at) }
    : { ending: { status: "done", output: outputs } };
}
