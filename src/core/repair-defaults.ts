import { initialTransition } from "xstate";
import { type Advance, advance, type Cause, transferOf } from "./advance.ts";
import type { Flow } from "./flow.ts";
import { type Refusal, refusal } from "./judge.ts";
import { MAX_RESTARTS, PERSON, type RepairName } from "./repair.ts";
import { languageOf, type Snapshot } from "./snapshot.ts";
import { viewOf } from "./view.ts";

/** What a repair does in a state whose machine does not name it. */
export function repairByDefault(
  flow: Flow,
  snapshot: Snapshot,
  name: RepairName,
  cause: Cause,
): Advance | Refusal {
  const { lines } = languageOf(flow, snapshot);
  const notNow = refusal("guard_refused", lines.notNow);
  const aside = (changed: Snapshot, text: string): Advance => ({
    snapshot: changed,
    entered: [],
    commands: [{ kind: "say", text }],
  });
  if (name === "call.repeat") return { snapshot, entered: [], commands: [{ kind: "repeat" }] };
  // The caller must first hear how the work ended.
  if (viewOf(flow, snapshot).working) return notNow;

  // Only the flow can withdraw a request that an operator may be deciding.
  if (snapshot.approval && name !== "call.ask_for_person") return notNow;

  switch (name) {
    case "call.cancel":
      return aside(
        { ...snapshot, parting: { kind: "hang_up", cause: "cancelled", aside: true } },
        lines.cancelled,
      );
    case "call.ask_for_person":
      return flow.targets.has(PERSON)
        ? aside({ ...snapshot, ...transferOf(flow, snapshot, PERSON, true) }, lines.connecting)
        : refusal("guard_refused", lines.noPerson);
    case "call.start_over": {
      // It must give the caller nothing that ringing again would not.
      const { opening, restartsLeft = MAX_RESTARTS, effects } = snapshot;
      if (opening?.call.direction !== "inbound" || restartsLeft === 0 || Object.keys(effects).length > 0) {
        return notNow;
      }
      const blank = { ...snapshot, timers: {}, answered: [], restartsLeft: restartsLeft - 1 };
      const moved = advance(flow, blank, initialTransition(flow.machine, structuredClone(opening)), cause);
      return {
        ...moved,
        commands: [{ kind: "forget" }, { kind: "say", text: lines.startingOver }, ...moved.commands],
      };
    }
  }
}
