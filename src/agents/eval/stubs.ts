import { DeclinedError, type Effect } from "../../core/effect.ts";
import type { Flow } from "../../core/flow.ts";
import { type Saga, stepsOf } from "../../core/saga.ts";
import { notAmong } from "../../core/unknown-name.ts";

/** By effect, or by `saga.step`: a declared outcome, or one of `OWN_CHOICES`. */
export type Choices = Record<string, string>;

const OWN_CHOICES = ["real", "fails", "declines"];

/** What can be given a choice, each with its declared outcomes. */
function choosable(flow: Flow): Map<string, string[]> {
  const outcomes = (effect: Effect): string[] => Object.keys(effect.outcomes ?? {});
  return new Map(
    [...flow.effects].flatMap(([name, effect]): [string, string[]][] => [
      [name, "steps" in effect ? [] : outcomes(effect)],
      ...(stepsOf(flow, name) ?? []).map((it): [string, string[]] => [
        `${name}.${it.name}`,
        outcomes(it.run),
      ]),
    ]),
  );
}

export function choiceProblems(flow: Flow, name: string, choice: string): string[] {
  const all = choosable(flow);
  const outcomes = all.get(name);
  if (!outcomes) return notAmong("an effect or a saga's step", name, all.keys());
  return notAmong(`a way for ${name} to end`, choice, new Set([...outcomes, ...OWN_CHOICES]));
}

/** With no choice, a look-up for offers runs, as any look-up does, and all else gives its first outcome. */
function stub(effect: Effect, choice: string | undefined): Effect {
  const { outcomes = {}, timeoutMs, readOnly, looksUp } = effect;
  const declared = choice !== undefined && Object.hasOwn(outcomes, choice);
  if (!declared && (choice === "real" || (choice === undefined && looksUp))) return effect;
  const run = (input: never): unknown => {
    if (!declared && choice === "declines") throw new DeclinedError("That was declined.");
    if (!declared && choice === "fails") throw new Error("The goal has this effect fail.");
    const outcome = choice === undefined ? Object.values(outcomes)[0] : outcomes[choice];
    return (typeof outcome === "function" ? outcome(input) : outcome) ?? null;
  };
  return { run, timeoutMs, readOnly, looksUp };
}

/** The flow, with no effect's own code left in it but that of those chosen to be `real`. */
export function withStubs(flow: Flow, given: Choices): Flow {
  const choices = new Map(Object.entries(given));
  const effects = [...flow.effects].map(([name, effect]): [string, Effect | Saga] => {
    if (!("steps" in effect)) return [name, stub(effect, choices.get(name))];
    const steps = effect.steps.map((step) => {
      const run = stub(step.run, choices.get(`${name}.${step.name}`) ?? choices.get(name));
      // Only what was really done is really undone.
      const undo = step.undo && (run === step.run ? step.undo : stub(step.undo, undefined));
      return { name: step.name, run, ...(undo && { undo }) };
    });
    return [name, { steps }];
  });
  return { ...flow, effects: new Map(effects) };
}
