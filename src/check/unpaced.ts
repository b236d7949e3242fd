import type { Configuration } from "./search.ts";
import type { Pace } from "./visit.ts";

/** Each configuration after all that it leads to without a wait, except where they lead back to it. */
function finishingOrder(configurations: readonly Configuration[]): Configuration[] {
  const order: Configuration[] = [];
  const seen = new Set<Configuration>();
  const stack = configurations.map((at) => ({ at, finished: false }));
  for (let top = stack.pop(); top; top = stack.pop()) {
    const { at, finished } = top;
    if (finished) order.push(at);
    if (seen.has(at)) continue;
    seen.add(at);
    stack.push({ at, finished: true });
    for (const { to } of at.unpaced ?? []) stack.push({ at: to, finished: false });
  }
  return order;
}

/** The first configuration of each loop that asks a model and never waits, by Kosaraju's algorithm. */
export function unpacedLoops(configurations: readonly Configuration[]): Configuration[] {
  const before = new Map(configurations.map((it): [Configuration, Configuration[]] => [it, []]));
  for (const from of configurations) for (const { to } of from.unpaced ?? []) before.get(to)?.push(from);
  const loopOf = new Map<Configuration, Configuration>();
  for (const root of finishingOrder(configurations).reverse()) {
    const queue = [root];
    for (const at of queue) {
      if (loopOf.has(at)) continue;
      loopOf.set(at, root);
      for (const earlier of before.get(at) ?? []) queue.push(earlier);
    }
  }
  const asking = configurations.filter((from) =>
    from.unpaced?.some(({ to, asks }) => asks && loopOf.get(to) === loopOf.get(from)),
  );
  const unreported = new Set(asking.map((it) => loopOf.get(it)));
  return configurations.filter((it) => unreported.delete(loopOf.get(it)));
}

/** By state: the pace of the hastiest run to it. A state that no run reaches without a wait is left out. */
export function pacesTo(configurations: readonly Configuration[]): Map<string | undefined, Pace> {
  const roots = configurations.filter(({ visit }) => "opening" in visit.from);
  const reached = new Set(roots);
  const asked = new Set(roots.filter(({ visit }) => visit.pace === "asks"));
  for (const from of reached) {
    for (const { to, asks } of from.unpaced ?? []) {
      reached.add(to);
      if (asks) asked.add(to);
    }
  }
  for (const from of asked) for (const { to } of from.unpaced ?? []) asked.add(to);
  const paces = new Map<string | undefined, Pace>();
  for (const { visit } of reached) paces.set(visit.place?.state, "quick");
  for (const { visit } of asked) paces.set(visit.place?.state, "asks");
  return paces;
}
