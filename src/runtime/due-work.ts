import { childKeys } from "../core/child.ts";
import { uuidOf } from "../core/digest.ts";
import type { Flow } from "../core/flow.ts";
import type { Input } from "../core/input.ts";
import { workOf } from "../core/saga.ts";
import { attemptOf, epochOf, type Snapshot } from "../core/snapshot.ts";
import { endingOf } from "../core/stop.ts";
import type { Job } from "../store/job-queue.ts";

/** How long the node that is doing a thing has, past its time, before any other node takes it up. */
export const HEAD_START_MS = 2_000;
// The last day that a Postgres timestamp in ISO form can name.
const LATEST = Date.UTC(9999, 11, 31);

export type DueWork = { name: string; dueAt: number } & (
  | { kind: "effect" | "timer" | "child"; key: string }
  | { kind: "grace" | "report" }
);

/** All that must happen to a run even if this process dies, each with the time by which it should have. */
export function dueWork(flow: Flow, snapshot: Snapshot): DueWork[] {
  const { effects, timers, graceEndsAt } = snapshot;
  const work: DueWork[] = [];
  for (const [key, open] of Object.entries(effects)) {
    // All that is due of a child is its start.
    const kind = open.child && !snapshot.recorded ? "child" : "effect";
    const dueAt = (open.dueAt ?? 0) + (kind === "child" ? 0 : (workOf(flow, open)?.effect.timeoutMs ?? 0));
    work.push({ kind, key, name: `${key}#${attemptOf(open)}`, dueAt });
  }
  for (const [key, { dueAt }] of Object.entries(timers)) work.push({ kind: "timer", key, name: key, dueAt });
  if (graceEndsAt !== undefined)
    work.push({ kind: "grace", name: `grace#${epochOf(snapshot)}`, dueAt: graceEndsAt });
  if (snapshot.parent && endingOf(snapshot)) work.push({ kind: "report", name: "report", dueAt: 0 });
  return work;
}

/** Before an effect's key, it names the job that stops a child. */
export const STOP = "stop:";

/** The children that a step has no more use for, but for one whose own result it took. */
export function childrenLeft(before: Snapshot, after: Snapshot, input: Input): string[] {
  const kept = childKeys(after);
  return childKeys(before).filter(
    (key) => !kept.includes(key) && !(input.kind === "effect" && input.key === key),
  );
}

/** The phone call of a run that was ended for want of a stream. Nothing else would take it down. */
export const HANG_UP = "hang_up";

/** A job's id follows from its run and its work, so the step that ends the work can delete it. */
export function jobsOf(runId: string, work: readonly Pick<DueWork, "name" | "dueAt">[]): Job[] {
  return work.map(({ name, dueAt }) => ({
    id: uuidOf([runId, name]),
    dueAt: Math.min(dueAt + HEAD_START_MS, LATEST),
    data: { runId, name },
  }));
}

export function onlyIn(these: readonly DueWork[], notThose: readonly DueWork[]): DueWork[] {
  return these.filter(({ name }) => !notThose.some((it) => it.name === name));
}
