import type { Snapshot } from "../core/snapshot.ts";
import type { Problem } from "./finding.ts";
import type { Fingerprint } from "./fingerprint.ts";
import type { Place } from "./liveness.ts";
import type { Move } from "./moves.ts";
import type { Recall } from "./step-problems.ts";
import type { Origin } from "./world.ts";

/** What a step went through. Steps that went the same way share one. */
export interface Trace {
  taken: readonly string[];
  entered: readonly string[];
  action: string | undefined;
}

/** `waits`: a timer, an operator or a command held it up. `asks`: nothing did, and a model was asked. */
export type Pace = "waits" | "quick" | "asks";

/** Where one call has got to. */
export interface Visit {
  from: { visit: Visit; move: Move } | Origin;
  detours: number;
  trace: Trace;
  problem: Problem | undefined;
  /** Nothing if its step threw, as no call goes on from there. */
  place: Place | undefined;
  fingerprint: Fingerprint;
  recall: Recall;
  /**
   * `open`: the caller is on the line and nothing is ending the call, or a run with no call is not done.
   * `over`: the flow itself has ended it.
   */
  stage: "open" | "over" | "other";
  /** The step was the flow's own progress, and not a default that every flow has. */
  onward: boolean;
  /** That of its step, in a flow with no call. */
  pace?: Pace;
  /** Whom the step has shown the caller to be, in a flow that takes ring-backs. */
  verifies: string | undefined;
  /** Dropped while the visit is not needed, and then found again from the one before. */
  snapshot: Snapshot | undefined;
}

export interface Path extends Origin {
  moves: Move[];
}

/** From the call's opening. */
export function visitsTo(last: Visit): Visit[] {
  const visits = [last];
  for (let { from } = last; "visit" in from; { from } = from.visit) visits.push(from.visit);
  return visits.reverse();
}

export function pathTo(visit: Visit): Path {
  const moves: Move[] = [];
  let { from } = visit;
  for (; "visit" in from; { from } = from.visit) moves.push(from.move);
  return { ...from, moves: moves.reverse() };
}
