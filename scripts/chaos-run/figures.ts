import { casesOf, consented, type Facts, type RunRecord } from "./facts.ts";
import { interruptions } from "./interruptions.ts";
import { CARRIERS, KILL_KINDS } from "./plan.ts";
import { receiptIn, TRANSFERRING } from "./questions.ts";

export interface Spread {
  count: number;
  medianMs: number;
  p95Ms: number;
  maxMs: number;
}

export interface Figures {
  calls: Record<string, number>;
  faults: Record<string, number>;
  transfers: Record<string, number>;
  checked: Record<string, number>;
  /** From a kill to the agent's first audio on the call's next stream. Null with nothing to measure. */
  resume: Record<string, Spread | null>;
}

/** By nearest rank, so each figure is one that was measured. */
export function spread(times: number[]): Spread | null {
  const sorted = times.toSorted((a, b) => a - b);
  const rank = (share: number): number => sorted[Math.ceil(share * sorted.length) - 1] as number;
  return times.length > 0
    ? { count: times.length, medianMs: rank(0.5), p95Ms: rank(0.95), maxMs: rank(1) }
    : null;
}

/** The transfer was brought to its end by another process than the one that took the consent. */
function changedNode({ journal }: RunRecord): boolean {
  const began = journal.find(({ stateAfter }) => stateAfter === TRANSFERRING);
  return began !== undefined && began.node !== journal.findLast(({ input }) => input.kind === "effect")?.node;
}

function hungUpOn({ journal }: RunRecord): boolean {
  return journal.some(({ input, stateBefore }) => input.kind === "hangup" && stateBefore === TRANSFERRING);
}

function tally(names: string[]): Record<string, number> {
  const groups = Map.groupBy(names.toSorted(), (name) => name);
  return Object.fromEntries([...groups].map(([name, group]) => [name, group.length]));
}

export function figuresOf(facts: Facts): Figures {
  const { calls, faults, streams, runs } = facts;
  const kills = faults.filter(({ kind }) => KILL_KINDS.some((it) => it === kind));
  const struck = kills.flatMap((kill) => interruptions(kill, streams));
  const resumed = struck.flatMap(({ callId, ms }) => (ms === undefined ? [] : [{ callId, ms }]));
  const drained = faults.filter(({ kind }) => kind === "drain").flatMap((it) => interruptions(it, streams));
  const carrierOf = new Map(calls.map(({ callId, carrier }) => [callId, carrier]));
  const entries = runs.flatMap(({ journal }) => journal);
  return {
    calls: {
      answered: calls.filter(({ callId }) => callId).length,
      ...tally(calls.map(({ outcome }) => outcome)),
      "resumed after a kill": new Set(resumed.map(({ callId }) => callId)).size,
      "streams killed": struck.length,
      "streams resumed": resumed.length,
      "handed over by a drain": drained.filter(({ ms }) => ms !== undefined).length,
    },
    faults: { kills: kills.length, ...tally(faults.map(({ kind }) => kind)) },
    transfers: {
      consented: casesOf(facts).filter(consented).length,
      finished: facts.transfers.filter(({ recalled }) => !recalled).length,
      undone: facts.transfers.filter(({ recalled }) => recalled).length,
      "hung up on while under way": runs.filter(hungUpOn).length,
      "ended by another node": runs.filter(changedNode).length,
      "both of those": runs.filter(hungUpOn).filter(changedNode).length,
    },
    checked: {
      journals: runs.length,
      steps: entries.length,
      "acknowledged tool calls": facts.acknowledged.length,
      "receipts heard": calls.flatMap(({ heard }) => heard.filter(receiptIn)).length,
      violations: facts.violations.length,
    },
    resume: Object.fromEntries(
      [...CARRIERS, "all"].map((name) => [
        name,
        spread(
          resumed
            .filter(({ callId }) => name === "all" || carrierOf.get(callId) === name)
            .map(({ ms }) => ms),
        ),
      ]),
    ),
  };
}
