import { randomUUID } from "node:crypto";
import { permissionsIn, shownOf, USUAL_PERMISSION } from "../core/approval.ts";
import type { Decision, Witnessed } from "../core/input.ts";
import type { Refusal } from "../core/judge.ts";
import type { Run } from "../runtime/run.ts";
import { decisionOn, type StoredDecision } from "../store/approval-store.ts";
import type { Principal } from "./access.ts";

export interface Asked {
  decision: Decision;
  /** All of it, or its start. */
  digest: string;
  note: string;
}

export type Outcome =
  | { kind: "forbidden"; permission: string }
  | { kind: "decided"; decided: Omit<StoredDecision, "at">; repeated: boolean }
  /** `settled` is the decision that came first. */
  | { kind: "refused"; refusal: Refusal; settled: StoredDecision | undefined };

/** Puts an operator's decision to a run, unless they have made it already or may not. */
export async function decide(run: Run, { name, permissions }: Principal, asked: Asked): Promise<Outcome> {
  const { decision, note } = asked;
  const isRepeat = (it: StoredDecision): boolean => it.operator === name && it.decision === decision;
  const { approval } = run.snapshot;
  const present = approval?.digest.startsWith(asked.digest) ? approval : undefined;
  const earlier = present ? undefined : await decisionOn(run.services.db, run.id, asked.digest);
  if (earlier && isRepeat(earlier)) return { kind: "decided", decided: earlier, repeated: true };

  // Whoever decides any of this flow's requests is told that they came too late, and leaves a trace.
  const enough = present ? [present.permission] : permissionsIn(run.flow);
  if (!enough.some((it) => permissions.includes(it)))
    return { kind: "forbidden", permission: approval?.permission ?? enough[0] ?? USUAL_PERMISSION };

  const witnessed: Witnessed = { shown: present ? shownOf(present) : earlier?.shown, permissions };
  const digest = present?.digest ?? earlier?.digest ?? asked.digest;
  // The id is new each time, so that a guard which has refused once is asked again. The digest stops a second effect.
  const id = randomUUID();
  const decided = {
    ...({ kind: "decision", decision, digest, operator: name, note, ...witnessed } as const),
    ...({ id, source: "operator", reason: `${name} ${decision} it.`, correlationId: id } as const),
  };
  const { verdict } = await run.record(decided);
  if (verdict.accepted) return { kind: "decided", decided, repeated: false };
  const settled = earlier ?? (await decisionOn(run.services.db, run.id, digest));
  if (settled && isRepeat(settled)) return { kind: "decided", decided: settled, repeated: true };
  return { kind: "refused", refusal: verdict, settled };
}
