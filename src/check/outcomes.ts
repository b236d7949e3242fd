import { childOf } from "../core/child.ts";
import type { Flow } from "../core/flow.ts";
import { type Json, toJson } from "../core/json.ts";
import { workOf } from "../core/saga.ts";
import type { OpenEffect } from "../core/snapshot.ts";
import { childOutcomes } from "./child-outcomes.ts";

/** The results that an open effect declares, by name. Nothing if it declares none. `most` bounds a child's search. */
export function outcomesOf(flow: Flow, open: OpenEffect, most?: number): Map<string, Json> | undefined {
  const work = workOf(flow, open);
  const child = childOf(work?.effect);
  if (!work?.effect.outcomes) return child && childOutcomes(child, open.input, most);
  const outputs = Object.entries(work.effect.outcomes).map(
    ([name, it]) => [name, toJson(typeof it === "function" ? it(structuredClone(work.input)) : it)] as const,
  );
  return new Map(outputs);
}

export function isWrite(flow: Flow, name: string): boolean {
  const found = flow.effects.get(name);
  const effects = !found ? [] : "steps" in found ? found.steps.map(({ run }) => run) : [found];
  return effects.some(({ readOnly }) => !readOnly);
}
