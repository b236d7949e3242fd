import type { AnyEventObject, AnyStateNode } from "xstate";
import type { Cause } from "./advance.ts";
import { digestOf } from "./digest.ts";
import { FlowError } from "./errors.ts";
import type { Flow } from "./flow.ts";
import { DECISIONS, type Decision, type InputOf } from "./input.ts";
import type { JsonObject } from "./json.ts";
import { guardsReason, type Refusal, refusal } from "./judge.ts";
import { modelWordsIn } from "./model-words.ts";
import { activeNodes, restore, type Snapshot } from "./snapshot.ts";
import { allNodes, candidates, dottedName, isLeaf, lineage, metaOf } from "./state-nodes.ts";
import { fill } from "./template.ts";

export const PERMISSION = /^[a-z][a-z0-9-]{0,62}$/;
export const USUAL_PERMISSION = "approve";

/** What an operator is shown, and may decide. */
export interface Shown {
  state: string;
  title: string;
  details: JsonObject;
  decisions: Decision[];
  permission: string;
  since: number;
  /** Tells apart two requests that read the same. */
  nonce: string;
}

export interface Approval extends Shown {
  /** Of all that is `Shown`. It is new each time that the request is put. */
  digest: string;
  /** When a timer will end the wait. */
  deadline?: number;
}

export function shownOf({ digest: _, deadline: __, ...shown }: Approval): Shown {
  return shown;
}

/** Every permission that one of the flow's approvals needs. */
export function permissionsIn(flow: Flow): string[] {
  return allNodes(flow.machine.root).flatMap((node) => {
    const { approval } = metaOf(node);
    return approval ? [approval.permission ?? USUAL_PERMISSION] : [];
  });
}

/** A timer that only moves within the asking state, such as the end of a hold, is no deadline. */
function deadlineOf({ timers }: Snapshot, leaves: AnyStateNode[], asking: AnyStateNode): number | undefined {
  const within = (node: AnyStateNode): boolean => lineage(node).includes(asking);
  const ending = Object.values(timers).filter(({ event }) =>
    leaves
      .filter(within)
      .flatMap((leaf) => candidates(leaf, String(event.type)))
      .some(({ target }) => target && !target.some(within)),
  );
  return ending.length > 0 ? Math.min(...ending.map(({ dueAt }) => dueAt)) : undefined;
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
  const leaves = nodes.filter(isLeaf);
  const content = {
    state: dottedName(innermost),
    title: fill(meta.title, snapshot.context, flow.language, flow.fieldTypes),
    details: {
      ...Object.fromEntries((meta.show ?? []).map((field) => [field, snapshot.context[field] ?? null])),
      ...modelWordsIn(snapshot.context, meta.modelWords),
    },
    decisions: DECISIONS.filter((decision) =>
      leaves.some((leaf) => candidates(leaf, `operator.${decision}`).length > 0),
    ),
    permission: meta.permission ?? USUAL_PERMISSION,
  };
  if (content.decisions.length === 0) return undefined;
  const put = (since: number, nonce: string): Approval => {
    const shown: Shown = { ...content, since, nonce };
    return { ...shown, digest: digestOf(shown), deadline: deadlineOf(snapshot, leaves, innermost) };
  };
  const before = entered.includes(innermost) ? undefined : snapshot.approval;
  const standing = before && put(before.since, before.nonce);
  if (standing && standing.digest === before.digest) return standing;
  return put(at, digestOf([correlationId, snapshot.turn, before?.digest]).slice(0, 16));
}

/** The event that a decision becomes, or why the machine will never see it. */
export function judgeDecision(
  flow: Flow,
  snapshot: Snapshot,
  { decision, digest, operator, note, permissions }: InputOf<"decision">,
): { accepted: true; event: AnyEventObject } | Refusal {
  const { approval } = snapshot;
  if (!approval) return refusal("stale", "This run is not waiting for an operator.");
  if (digest !== approval.digest)
    return refusal("stale", "The request has changed since it was shown. Look at it again.");
  // The API has checked this already, but the request may have been put since it looked.
  if (permissions && !permissions.includes(approval.permission))
    return refusal("not_allowed_here", `${operator} lacks the permission "${approval.permission}".`);
  if (!approval.decisions.includes(decision))
    return refusal("not_allowed_here", `This request can only be ${approval.decisions.join(" or ")}.`);
  const event = { type: `operator.${decision}`, operator, note };
  if (restore(flow, snapshot).can(event)) return { accepted: true, event };
  return refusal("guard_refused", guardsReason(flow, snapshot, event.type));
}
