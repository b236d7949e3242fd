import type { Lookup, MastraTool } from "../core/definition.ts";
import type { Effect } from "../core/effect.ts";
import type { Saga } from "../core/saga.ts";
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

export function lenderOf({ effects = {}, tools = {} }: Registry): Lender {
  const lent = { effects: {}, tools: {} };
  return {
    effect: taker("an effect", effects, lent.effects),
    tool: taker("a look-up", tools, lent.tools),
    lent,
  };
}
