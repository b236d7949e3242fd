import type { Configuration } from "./search.ts";

/** Adds to `marked` all that can reach `start`. */
function markBack(
  start: Configuration,
  before: Map<Configuration, Configuration[]>,
  marked: Set<Configuration>,
): void {
  const queue = [start];
  marked.add(start);
  for (const item of queue) {
    for (const earlier of before.get(item) ?? []) {
      if (!marked.has(earlier)) queue.push(earlier);
      marked.add(earlier);
    }
  }
}

/**
 * One configuration for each trap: a place where the caller is on the line, and from which the flow can never end
 * the call. Those that only lead into a trap are left out. Where a flow is `endless`, going round is no trap.
 */
export function deadEnds(configurations: readonly Configuration[], endless: boolean): Configuration[] {
  const open = configurations.filter(({ visit }) => visit.stage === "open");
  if (endless) return open.filter(({ onward, ends, unsure }) => onward.length === 0 && !ends && !unsure);

  const before = new Map(configurations.map((it): [Configuration, Configuration[]] => [it, []]));
  for (const from of configurations) for (const to of from.onward) before.get(to)?.push(from);
  const startsIn = (order: readonly Configuration[], marked: Set<Configuration>): Configuration[] =>
    order.filter((it) => {
      if (marked.has(it)) return false;
      markBack(it, before, marked);
      return true;
    });
  const ending = new Set<Configuration>();
  startsIn(
    configurations.filter(({ ends, unsure }) => ends || unsure),
    ending,
  );
  // The last of these can reach no earlier one, so it is in a trap. The same holds for each that is then left.
  return startsIn(startsIn(open, new Set(ending)).reverse(), ending).reverse();
}
