import { type StepResult, unchanged } from "./conclude.ts";
import type { InputOf } from "./input.ts";
import { refusal } from "./judge.ts";
import { epochOf, type Snapshot } from "./snapshot.ts";

/**
 * A new stream takes the call, and whatever still comes from the one before is refused. What was heard on
 * the old stream is no proof on the new one, so a required text is read again.
 */
export function attached(snapshot: Snapshot, { serial }: InputOf<"attach">): StepResult | undefined {
  if (snapshot.caller !== "present") return undefined;
  const { serial: latest = 0, graceEndsAt } = snapshot;
  // A copy of a stream's address must not take a live call from it.
  if (serial < latest || (serial === latest && graceEndsAt === undefined))
    return unchanged(snapshot, refusal("superseded", "The call has this stream already, or a later one."));
  const epoch = epochOf(snapshot) + 1;
  return unchanged(
    { ...snapshot, epoch, serial, graceEndsAt: undefined, heard: undefined },
    { accepted: true },
  );
}

export function streamLost(snapshot: Snapshot, { at, graceMs }: InputOf<"lost">): StepResult | undefined {
  if (snapshot.caller !== "present" || snapshot.graceEndsAt !== undefined) return undefined;
  return unchanged({ ...snapshot, graceEndsAt: at + graceMs }, { accepted: true });
}
