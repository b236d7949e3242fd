import type { JournalEntry } from "../core/entry.ts";
import type { Fact, TransferOutcome } from "../core/input.ts";
import type { Draft } from "./run.ts";

/** Past its ring time: for the carrier's callback, for asking the carrier, and for the caller's return. */
export const RINGING_GRACE_MS = 25_000;

const RINGING = /^ringing:([^@]+)/;

/** A transfer that may have been asked of the carrier, as its run's journal tells it. */
export interface Rung {
  key: string;
  correlationId: string;
  /** When the node that rang it should have an outcome. Once there is one, when that was journalled. */
  at: number;
  outcome: TransferOutcome | undefined;
  /** The serial of a stream that has ended since, and that no later one has replaced. */
  lostSerial: number | undefined;
}

/**
 * Journalled before a transfer rings. The flow has no stream from then on, so it is a `lost` with a long grace,
 * whose job outlives this node. Its id tells other nodes not to ring again, and not to hang up unasked.
 */
export function ringingFact(key: string, ringMs: number, correlationId: string): Draft<Fact> {
  return {
    kind: "lost",
    graceMs: ringMs + RINGING_GRACE_MS,
    id: `ringing:${key}`,
    source: "carrier",
    reason: "The call is left with the carrier while a transfer rings.",
    correlationId,
  };
}

/** The transfer with this key, or else the latest. */
export function rungIn(journal: readonly JournalEntry[], key?: string): Rung | undefined {
  let rung: Rung | undefined;
  let serial = 0;
  for (const { input, verdict } of journal) {
    if (!verdict.accepted && verdict.reason === "superseded") continue;
    if (input.kind === "start" || (input.kind === "attach" && verdict.accepted)) serial = input.serial ?? 0;
    // What a fork has copied was another call's.
    if (input.kind === "fork") rung = undefined;
    const named = RINGING.exec(input.id)?.[1];
    if (input.kind === "lost" && named) {
      // A node that takes up a ringing transfer journals it again, which may be after its outcome.
      if (!verdict.accepted || named !== (key ?? named) || (rung?.key === named && rung.outcome)) continue;
      const { correlationId, at, graceMs } = input;
      rung = { key: named, correlationId, at: at + graceMs, outcome: undefined, lostSerial: undefined };
    }
    if (!rung) continue;
    if (input.kind === "lost" && !named) rung.lostSerial = serial;
    if (serial > (rung.lostSerial ?? serial)) rung.lostSerial = undefined;
    if (input.kind === "transfer" && input.key === rung.key && !rung.outcome)
      rung = { ...rung, outcome: input.outcome, at: input.at };
  }
  return rung;
}
