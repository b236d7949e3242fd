import type { Insight, StateInsight } from "../../api/insight.ts";
import type { Flow } from "../../core/flow.ts";
import type { Tally } from "../../store/insight/tallies.ts";
import { costOf } from "../../store/usage-totals.ts";
import { failuresIn } from "./failures.ts";

const sum = (numbers: readonly number[]): number => numbers.reduce((total, it) => total + it, 0);

function timeOf(lengths: number[]): StateInsight["time"] {
  if (lengths.length === 0) return null;
  const sorted = Float64Array.from(lengths).sort();
  const quantile = (share: number): number => {
    const rank = share * (sorted.length - 1);
    const [below = 0, above = below] = sorted.subarray(Math.floor(rank));
    return Math.round(below + (above - below) * (rank % 1));
  };
  return { stays: sorted.length, medianMs: quantile(0.5), p90Ms: quantile(0.9), totalMs: sum(lengths) };
}

function byLeaf<T extends { leaves: string[] | null }>(rows: readonly T[]): Map<string, T[]> {
  const each = rows.flatMap((row) => (row.leaves ?? []).map((state) => ({ ...row, state })));
  return Map.groupBy(each, ({ state }) => state);
}

/** Adds the slices' tallies up. */
export function figuresOf(
  tallies: readonly Tally[],
  flow: Flow | undefined,
): Omit<Insight, "flow" | "capped"> {
  const all = <K extends keyof Tally>(part: K): Tally[K] =>
    tallies.flatMap<unknown>((it) => it[part]) as Tally[K];
  const outcomes = { finished: 0, transferred: 0, dropped: 0, unanswered: 0, parked: 0, open: 0 };
  for (const { fate, count } of all("outcomes")) outcomes[fate] += count;

  const [drops, usage] = [byLeaf(all("outcomes")), byLeaf(all("usage"))];
  const stays = Map.groupBy(all("stays"), ({ state }) => state);
  const states = [...Map.groupBy(all("visits"), ({ state }) => state)].map(([state, visits]) => ({
    state,
    runs: sum(visits.map(({ runs }) => runs)),
    dropped: sum(drops.get(state)?.map(({ count }) => count) ?? []),
    time: timeOf(stays.get(state)?.flatMap(({ ms }) => ms) ?? []),
    cost: costOf(usage.get(state) ?? []),
  }));
  return {
    runs: sum(Object.values(outcomes)),
    outcomes,
    cost: costOf(all("usage")),
    states: states.sort((a, b) => b.runs - a.runs || (a.state < b.state ? -1 : 1)),
    failures: failuresIn(all("tries"), flow),
  };
}
