import { digestOf } from "../core/digest.ts";
import type { Flow } from "../core/flow.ts";
import { workOf } from "../core/saga.ts";
import { attemptOf, epochOf, type Snapshot } from "../core/snapshot.ts";
import type { Job } from "../store/job-queue.ts";

/** How long the node that is doing a thing has, past its time, before any other node takes it up. */
export const HEAD_START_MS = 2_000;
// The last day that a Postgres timestamp in ISO form can name.
const LATEST = Date.UTC(9999, 11, 31);

export type DueWork = { name: string; dueAt: number } & (
  | { kind: "effect" | "timer"; key: string }
  | { kind: "grace" }
);

/** All that must happen to a run even if this process dies, each with the time by which it should have. */
export function dueWork(flow: Flow, snapshot: Snapshot): DueWork[] {
  const { effects, timers, graceEndsAt } = snapshot;
  const work: DueWork[] = [];
  for (const [key, open] of Object.entries(effects)) {
    const dueAt = (open.dueAt ?? 0) + (workOf(flow, open)?.effect.timeoutMs ?? 0);
    work.push({ kind: "effect", key, name: `${key}#${attemptOf(open)}`, dueAt });
  }
  for (const [key, { dueAt }] of Object.entries(timers)) work.push({ kind: "timer", key, name: key, dueAt });
  if (graceEndsAt !== undefined)
    work.push({ kind: "grace", name: `grace#${epochOf(snapshot)}`, dueAt: graceEndsAt });
  return work;
}

/** The phone call of a run that was ended for want of a stream. Nothing else would take it down. */
export const HANG_UP = "hang_up";

/** A job's id follows from its run and its work, so the step that ends the work can delete it. */
export function jobsOf(runId: string, work: readonly Pick<DueWork, "name" | "dueAt">[]): Job[] {
  return work.map(({ name, dueAt }) => ({
    id: digestOf([runId, name]).replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, "$1-$2-$3-$4-$5"),
    dueAt: Math.min(dueAt + HEAD_START_MS, LATEST),
    data: { runId, name },
  }));
}

export function onlyIn(these: readonly DueWork[], notThose: readonly DueWork[]): DueWork[] {
  return these.filter(({ name }) => !notThose.some((it) => it.name === name));
}
