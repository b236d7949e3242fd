import type { Report } from "../../check/check.ts";
import type { Flow } from "../../core/flow.ts";
import type { DataDefinition, Registry } from "../../data/index.ts";

/** What checking and publishing a draft take. Only `ringfence charter` has it, as no run may say what code to load. */
export interface Press {
  registry: Registry;
  /** Nothing if the name is free. */
  whyTaken(name: string): Promise<string | undefined>;
  /** A text says why the check did not end. */
  check(definition: DataDefinition): Promise<Report | string>;
  /** Gives the version. It can be repeated, and rejects with a `DeclinedError` if it is refused. */
  publish(definition: DataDefinition, by: string): Promise<number>;
}

const PRESSES = new WeakMap<object, Press>();

export function lendPress(flow: Flow, press: Press): void {
  for (const effect of flow.effects.values()) PRESSES.set(effect, press);
}

export function pressOf(effect: object): Press | undefined {
  return PRESSES.get(effect);
}
