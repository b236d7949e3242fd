import type { JournalEntry } from "../../core/entry.ts";
import type { Snapshot } from "../../core/snapshot.ts";
import { step } from "../../core/step.ts";
import type { Run } from "../../runtime/run.ts";
import type { Head } from "../../runtime/writer.ts";
import { eventOf, failureOf, isTransition } from "./step-names.ts";

/** A step that this process stored. No other process reports it. */
export interface OwnStep {
  entry: JournalEntry;
  event: string;
  failure: string | undefined;
  /** Set on the one step that ends the run. */
  ending: "done" | "abandoned" | undefined;
  parks: boolean;
  after: Snapshot;
  /** The innermost states whose stay it ends. `since` is missing if that began before the run was loaded. */
  left: { state: string; since: number | undefined }[];
  /** Of the whole run so far. Missing if it was loaded after its start. */
  transitions: number | undefined;
}

/** A run that is over can still be parked by a write that it sees through, and does not end again after that. */
function endingOf(snapshot: Snapshot | undefined): OwnStep["ending"] {
  const status = (snapshot?.parked ?? snapshot)?.status;
  return status === "done" || status === "abandoned" ? status : undefined;
}

/** `head` is where the run stood when it took the entry in. */
export type Follower = (entry: JournalEntry, own: boolean, head: Head) => void;

/** For a run that has just come into memory. Other nodes' steps only keep it up to date. */
export function followSteps(run: Run, tell: (step: OwnStep) => void): Follower {
  const enteredAt = new Map<string, number>();
  let transitions: number | undefined;
  let last = run.snapshot;
  return (entry, own, head) => {
    const { seq, input, stateBefore, stateAfter } = entry;
    const before = seq === 1 ? undefined : last;
    // A write whose acknowledgement was lost is read back with other nodes' later steps.
    const overtaken = own && before && seq !== head.seq;
    const after = overtaken ? step(run.flow, before, input).snapshot : head.snapshot;
    last = head.snapshot;
    if (seq === 1) transitions = 0;
    if (transitions !== undefined && isTransition(entry)) transitions += 1;

    const [from, to] = [stateBefore?.split(",") ?? [], stateAfter.split(",")];
    const ending = endingOf(before) ? undefined : endingOf(after);
    const left = from
      .filter((state) => ending === "abandoned" || !to.includes(state))
      .map((state) => ({ state, since: enteredAt.get(state) }));
    for (const { state } of left) enteredAt.delete(state);
    for (const state of to) if (!from.includes(state)) enteredAt.set(state, input.at);
    if (!own) return;

    const parks = after.status === "parked" && before?.status !== "parked";
    const [event, failure] = [eventOf(run.flow, input, before), failureOf(entry)];
    tell({ entry, event, failure, ending, parks, after, left, transitions });
  };
}
