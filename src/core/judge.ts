import type { AnyEventObject } from "xstate";
import type { Flow } from "./flow.ts";
import type { Envelope, RefusalReason, Request, Verdict } from "./input.ts";
import { activeNodes, restore, type Snapshot } from "./snapshot.ts";
import { candidates, isLeaf } from "./state-nodes.ts";
import { fill } from "./template.ts";
import { parseParams } from "./values/params.ts";
import { viewOf } from "./view.ts";
import { listOf } from "./words.ts";

export type Refusal = Extract<Verdict, { accepted: false }>;

export function refusal(reason: RefusalReason, hint: string): Refusal {
  return { accepted: false, reason, hint };
}

function allowedNow(offers: readonly { name: string }[]): string {
  const names = offers.map(({ name }) => name);
  return names.length > 0 ? `Allowed now: ${listOf(names, "and")}.` : "None is allowed now.";
}

/** The event that an action becomes, or why the machine will never see it. */
export function judgeAction(
  flow: Flow,
  snapshot: Snapshot,
  input: Envelope & Extract<Request, { kind: "action" }>,
): { accepted: true; event: AnyEventObject } | Refusal {
  const view = viewOf(flow, snapshot);
  const offered = view.actions.filter((action) => input.source === "keypad" || !action.keypadOnly);
  const action = offered.find(({ name }) => name === input.action);
  if (!flow.actions.has(input.action)) {
    return refusal("unknown_action", `There is no such action. ${allowedNow(offered)}`);
  }
  if (!action) {
    return refusal(
      "not_allowed_here",
      `${input.action} is not allowed in this state. ${allowedNow(offered)}`,
    );
  }
  if (input.turn !== snapshot.turn) {
    return refusal("stale", "The call has moved on since that answer. Ask the current question first.");
  }
  const params = parseParams(action.params, input.params);
  if (!params.ok) return refusal("invalid_params", params.hint);

  const event = { ...params.value, type: action.name };
  if (restore(flow, snapshot).can(event)) return { accepted: true, event };
  const reason = activeNodes(flow, snapshot)
    .filter(isLeaf)
    .flatMap((leaf) => candidates(leaf, action.name))
    .map((transition): unknown => transition.meta?.refusal)
    .find((text) => typeof text === "string");
  return refusal("guard_refused", fill(reason ?? "That is not possible right now.", snapshot.context));
}

export function judgeLookup(
  flow: Flow,
  snapshot: Snapshot,
  input: Extract<Request, { kind: "lookup" }>,
): Verdict {
  const { lookups } = viewOf(flow, snapshot);
  const lookup = lookups.find(({ name }) => name === input.tool);
  if (!flow.tools.has(input.tool)) {
    return refusal("unknown_tool", `There is no such look-up. ${allowedNow(lookups)}`);
  }
  if (!lookup) {
    return refusal("not_allowed_here", `${input.tool} is not allowed in this state. ${allowedNow(lookups)}`);
  }
  const params = lookup.params && parseParams(lookup.params, input.params);
  return params && !params.ok ? refusal("invalid_params", params.hint) : { accepted: true };
}
