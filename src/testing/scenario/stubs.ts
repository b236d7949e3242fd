import { type Move, type Named, opened } from "../../check/moves.ts";
import { outcomesOf } from "../../check/outcomes.ts";
import { DeclinedError } from "../../core/effect.ts";
import { FlowError, messageOf } from "../../core/errors.ts";
import type { Flow } from "../../core/flow.ts";
import { copyOf, toJson } from "../../core/json.ts";
import { workOf } from "../../core/saga.ts";
import type { OpenEffect } from "../../core/snapshot.ts";
import { notAmong } from "../../core/unknown-name.ts";
import type { Secret } from "../../core/values/secret.ts";

/** The name of a declared outcome, or a function that returns the effect's result or throws its error. */
export type Stub = string | ((input: never, scope: { open(secret: Secret): string }) => unknown);

export function checkStubs(flow: Flow, stubs: Record<string, Stub>): void {
  const names = [...flow.effects].flatMap(([name, effect]) =>
    "steps" in effect
      ? effect.steps.flatMap((it) => [`${name}.${it.name}`, ...(it.undo ? [`${name}.${it.name}.undo`] : [])])
      : name,
  );
  const [unknown] = Object.keys(stubs).flatMap((name) => notAmong("an effect or a saga's step", name, names));
  if (unknown) throw new FlowError(`effects: ${unknown}`);
}

/** How an open effect ends. With no stub, that is its first outcome, or null if it declares none. */
export function endingOf(flow: Flow, { name: effect, nth, open }: Named<OpenEffect>, stub?: Stub): Move {
  if (typeof stub !== "function") {
    const outcomes = outcomesOf(flow, open) ?? new Map();
    const [outcome = stub] = stub === undefined ? outcomes.keys() : [];
    const [unknown] =
      outcome === undefined ? [] : notAmong(`an outcome of ${effect}`, outcome, outcomes.keys());
    if (unknown) throw new FlowError(unknown);
    return { kind: "finish", effect, nth, outcome, output: outcomes.get(outcome) ?? null };
  }
  const work = workOf(flow, open);
  const input = work?.effect.looksUp ? Object(work.input).params : work?.input;
  let output: unknown;
  try {
    output = stub(copyOf(input) as never, { open: opened });
  } catch (error) {
    // A failed expect() in a stub is the test's failure, and not the effect's.
    if (Object(error).name === "AssertionError") throw error;
    const cause = error instanceof DeclinedError ? "declined" : undefined;
    return { kind: "fail", effect, nth, error: messageOf(error), cause };
  }
  if (output instanceof Promise)
    throw new FlowError(
      `The stub of ${effect} is async. Return its result, or call finish() when it should end.`,
    );
  return { kind: "finish", effect, nth, outcome: "stubbed", output: toJson(output) };
}
