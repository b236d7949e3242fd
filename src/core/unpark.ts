import { commandsBetween } from "./advance.ts";
import { conclude, type StepResult, unchanged } from "./conclude.ts";
import { effectEnded } from "./effect-facts.ts";
import { hungUp } from "./facts.ts";
import type { Flow } from "./flow.ts";
import type { InputOf } from "./input.ts";
import { refusal } from "./judge.ts";
import { attemptOf, type Snapshot } from "./snapshot.ts";

/** An operator sets a parked run going: each open effect gets one more attempt, unless they say how it ended. */
export function unpark(flow: Flow, snapshot: Snapshot, input: InputOf<"unpark">): StepResult {
  const { parked, ...rest } = snapshot;
  const refuse = (hint: string): StepResult => unchanged(snapshot, refusal("not_allowed_here", hint));
  if (snapshot.status !== "parked") return refuse(`This run is ${snapshot.status}, not parked.`);
  if (!parked) return refuse("This run has no record of the work that was open when it was parked.");
  const { settled, at } = input;
  if (settled && !Object.hasOwn(parked.effects, settled.key)) {
    const keys = Object.keys(parked.effects).join(", ") || "none";
    return refuse(`No such effect was open when the run was parked. There are: ${keys}.`);
  }

  let { opened } = snapshot;
  const restored: Snapshot = {
    ...rest,
    status: parked.status,
    caller: parked.ended === undefined ? snapshot.caller : "present",
    effects: Object.fromEntries(
      Object.entries(parked.effects).map(([key, open]) => [
        key,
        { ...open, attempt: attemptOf(open) + 1, dueAt: at, doubtful: true },
      ]),
    ),
    // A timer fires once under its key, and it may be its firing that parked the run.
    timers: Object.fromEntries(Object.values(parked.timers).map((open) => [`${++opened}:timer`, open])),
    opened,
  };
  const first =
    (settled && effectEnded(flow, restored, { ...input, kind: "effect", ...settled })) ??
    conclude(flow, restored, { snapshot: restored, entered: [], commands: [] }, input);
  const ended =
    parked.ended === undefined ? undefined : { ...input, kind: "hangup" as const, cause: parked.ended };
  const last = (ended && hungUp(flow, first.snapshot, ended)) ?? unchanged(first.snapshot, first.verdict);
  return {
    ...last,
    commands: commandsBetween(snapshot, last.snapshot),
    entered: [...first.entered, ...last.entered],
  };
}
