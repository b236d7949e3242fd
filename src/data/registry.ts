import { childOf } from "../core/child.ts";
import type { Lookup, MastraTool } from "../core/definition.ts";
import { effectOrSaga } from "../core/definition-problems.ts";
import type { Effect } from "../core/effect.ts";
import type { Saga } from "../core/saga.ts";
import { isPlanner, partsOf } from "../core/senders.ts";
import { notAmong } from "../core/unknown-name.ts";
import type { Site } from "./site.ts";

/**
 * The code that a data flow can name.
 *
 * @example export default { effects: { book }, tools: { getBookings } };
 */
export interface Registry {
  effects?: Record<string, Effect | Saga>;
  tools?: Record<string, Lookup | MastraTool>;
  migrations?: readonly string[];
  /** By effect: what it does and takes, for the model of `ringfence charter`. */
  descriptions?: Record<string, string>;
}

type Take<T> = (name: string, site: Site) => T | undefined;

/** Hands out what a document names. A registry can serve many flows, and each gets only its own part. */
export interface Lender {
  effect: Take<Effect | Saga>;
  tool: Take<Lookup | MastraTool>;
  lent: Required<Pick<Registry, "effects" | "tools">>;
}

function taker<T>(kind: string, stock: Record<string, T>, lent: Record<string, T>): Take<T> {
  return (name, site) => {
    const unknown = notAmong(`${kind} in the registry`, name, Object.keys(stock));
    site.report(unknown);
    const found = unknown.length > 0 ? undefined : stock[name];
    if (found !== undefined) lent[name] = found;
    return found;
  };
}

/** What an effect is, if only a flow in TypeScript can have it. One that is malformed is left to `defineFlow`. */
function barred(effect: Effect | Saga | undefined): string | undefined {
  if (effectOrSaga.safeParse(effect).error || !effect) return undefined;
  if (isPlanner(effect)) return "a planner";
  return partsOf(effect).some(childOf) ? "a child flow" : undefined;
}

export function usableEffects({ effects = {} }: Registry): Record<string, Effect | Saga> {
  return Object.fromEntries(Object.entries(effects).filter(([, it]) => !barred(it)));
}

export function lenderOf(registry: Registry): Lender {
  const { effects = {}, tools = {} } = registry;
  const lent = { effects: {}, tools: {} };
  const usable = taker("an effect", usableEffects(registry), lent.effects);
  return {
    effect(name, site) {
      const what = barred(effects[name]);
      if (!what) return usable(name, site);
      site.report([`"${name}" runs ${what}, which only a flow in TypeScript can have.`]);
      return undefined;
    },
    tool: taker("a look-up", tools, lent.tools),
    lent,
  };
}
