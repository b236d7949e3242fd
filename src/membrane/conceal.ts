import { isRecord, type Json } from "../core/json.ts";
import type { Params } from "../core/values/value.ts";
import type { Run } from "../runtime/run.ts";

export function hasSecret(params: Params | undefined): boolean {
  return Object.values(params ?? {}).some((value) => value.secret);
}

/**
 * An action's params as the machine and the journal may hold them, with each secret swapped for a handle.
 * A model can put a secret in the wrong place, so while one is asked for, only declared params are kept.
 */
export function concealParams(run: Run, action: string, given: Json, source: "model" | "keypad"): Json {
  const declared = run.flow.actions.get(action)?.params ?? {};
  if (!hasSecret(declared) && !run.view.secret) return given;
  if (!isRecord(given) || !run.view.actions.some(({ name }) => name === action)) return {};

  const kept = Object.entries(declared).flatMap(([name, { secret }]): [string, Json][] => {
    const raw = given[name];
    if (raw === undefined) return [];
    if (!secret) return [[name, raw]];
    const parsed = secret.spoken || source === "keypad" ? secret.inner.parse(raw) : undefined;
    return [[name, parsed?.ok ? run.secrets.conceal(parsed.value) : null]];
  });
  return Object.fromEntries(kept);
}
