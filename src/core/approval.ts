import type { AnyEventObject, AnyStateNode } from "xstate";
import type { Cause } from "./advance.ts";
import { digestOf } from "./digest.ts";
import { FlowError } from "./errors.ts";
import type { Flow } from "./flow.ts";
import { DECISIONS, type Decision, type InputOf } from "./input.ts";
import type { JsonObject } from "./json.ts";
import { guardsReason, type Refusal, refusal } from "./judge.ts";
import { activeNodes, restore, type Snapshot } from "./snapshot.ts";
import { candidates, dottedName, isLeaf, metaOf } from "./state-nodes.ts";
import { fill } from "./template.ts";

export const PERMISSION = /^[a-z][a-z0-9-]{0,62}$/;
export const USUAL_PERMISSION = "approve";

/** What an operator is shown, and may decide. */
export interface Approval {
  /** Covers all the other fields, and is new each time that the request is put. */
  digest: string;
  state: string;
  title: string;
  details: JsonObject;
  decisions: Decision[];
  permission: string;
  since: number;
}

/** What the run now waits for an operator to decide. The digest lasts only while nothing that is shown changes. */
export function approvalOf(
  flow: Flow,
  snapshot: Snapshot,
  entered: readonly AnyStateNode[],
  { at, correlationId }: Cause,
): Approval | undefined {
  if (snapshot.status !== "active") return undefined;
  const nodes = activeNodes(flow, snapshot);
  const asking = nodes.filter((node) => metaOf(node).approval);
  const innermost = asking.at(-1);
  const meta = innermost && metaOf(innermost).approval;
  if (!innermost || !meta) return undefined;
  const rival = asking.find(({ path }) => path.some((name, depth) => innermost.path[depth] !== name));
  if (rival) {
    throw new FlowError(
      `${dottedName(rival)} and ${dottedName(innermost)} both wait for an operator. A run has one approval at a time.`,
    );
  }
  const shown = {
    state: dottedName(innermost),
    title: fill(meta.title, snapshot.context),
    details: Object.fromEntries((meta.show ?? []).map((field) => [field, snapshot.context[field] ?? null])),
    decisions: DECISIONS.filter((decision) =>
      nodes.filter(isLeaf).some((leaf) => candidates(leaf, `operator.${decision}`).length > 0),
    ),
    permission: meta.permission ?? USUAL_PERMISSION,
  };
  if (shown.decisions.length === 0) return undefined;
  const { approval } = snapshot;
  const { digest: _, since: __, ...before } = approval ?? {};
  if (approval && !entered.includes(innermost) && digestOf(before) === digestOf(shown)) return approval;
  return { ...shown, since: at, digest: digestOf([shown, at, correlationId, snapshot.turn]) };
}

/** The event that a decision becomes, or why the machine will never see it. */
export function judgeDecision(
  flow: Flow,
  snapshot: Snapshot,
  { decision, digest, operator, note }: InputOf<"decision">,
): { accepted: true; event: AnyEventObject } | Refusal {
  const { approval } = snapshot;
  if (!approval) return refusal("stale", "This run is not waiting for an operator.");
  if (digest !== approval.digest)
    return refusal("stale", "The request has changed since it was shown. Look at it again.");
  if (!approval.decisions.includes(decision))
    return refusal("not_allowed_here", `This request can only be ${approval.decisions.join(" or ")}.`);
  const event = { type: `operator.${decision}`, operator, note };
  if (restore(flow, snapshot).can(event)) return { accepted: true, event };
  return refusal("guard_refused", guardsReason(flow, snapshot, event.type));
}
