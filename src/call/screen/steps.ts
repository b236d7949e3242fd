import { stateHash } from "../../core/digest.ts";
import type { Snapshot } from "../../core/snapshot.ts";
import { begin, type StepResult, step } from "../../core/step.ts";
import type { Cancel } from "../../host/clock.ts";
import type { JournalEntry, Run } from "../../runtime/run.ts";
import type { CallEvent } from "../call-event.ts";

function takenIn({ moves = [] }: StepResult): string[] {
  return moves.flatMap(({ taken = [] }) => taken.map(({ id }) => id));
}

/**
 * Shows where the run stands after `last`, and then each step that moves it. The journal does not name a
 * step's transitions, so the step is taken again.
 */
export function showSteps(run: Run, last: JournalEntry, show: (event: CallEvent) => void): Cancel {
  const { flow } = run;
  const opening = last.seq === 1 ? takenIn(begin(flow, last.input)) : [];
  show({ type: "step", seq: last.seq, state: last.stateAfter, entered: last.entered, taken: opening });
  let before: Snapshot = run.snapshot;
  return run.subscribe(({ seq, input, verdict, stateAfter, entered, hash }) => {
    const again = step(flow, before, input);
    // Steps that another node stored come several at once, with the run already past all of them.
    before = stateHash(run.snapshot) === hash ? run.snapshot : again.snapshot;
    const taken = takenIn(again);
    if (verdict.accepted && taken.length + entered.length > 0)
      show({ type: "step", seq, state: stateAfter, entered, taken });
  });
}
