import { randomUUID } from "node:crypto";
import { childKeys, childOf } from "../core/child.ts";
import { childInput } from "../core/child-input.ts";
import { uuidOf } from "../core/digest.ts";
import { messageOf } from "../core/errors.ts";
import type { Ending, InputOf, Parent } from "../core/input.ts";
import { openingWith } from "../core/no-call.ts";
import { attemptOf, type OpenEffect, type Snapshot } from "../core/snapshot.ts";
import { begin } from "../core/step.ts";
import { endingOf } from "../core/stop.ts";
import { linkToParent } from "../store/family-rows.ts";
import { childrenLeft } from "./due-work.ts";
import { RunGoneError, VersionError } from "./errors.ts";
import type { JournalEntry, Run } from "./run.ts";
import type { Runtime } from "./runtime.ts";

/** However often a start is tried, and by whichever node, only one run can have this id. */
export function childId({ runId, key }: Parent): string {
  return uuidOf(["child", runId, key]);
}

/** Gives the failure if the child cannot begin. */
async function start(runtime: Runtime, run: Run, key: string, open: OpenEffect): Promise<Ending | undefined> {
  const name = childOf(run.flow.effects.get(open.name))?.name;
  const flow = runtime.flows.find((it) => it.name === name);
  if (!flow) return { status: "failed", error: `${open.name} is not served here.` };
  const [parent, at] = [{ runId: run.id, key }, run.services.clock.now()];
  let input: InputOf<"start">;
  try {
    const opening = openingWith(childInput(flow, open.input, at));
    const reason = `Run ${run.id} of ${run.flow.name} invoked it.`;
    input = {
      kind: "start",
      opening,
      parent,
      id: "start",
      at,
      source: "effect",
      reason,
      correlationId: randomUUID(),
    };
    begin(flow, input);
  } catch (error) {
    return { status: "failed", error: messageOf(error) };
  }
  const id = childId(parent);
  const held = await runtime.create(id, flow, null, input, {
    async also(tx) {
      // A stop that came before this commit would find nothing to stop.
      const now = await linkToParent(tx, id, run.id);
      if (!now || !childKeys(now).includes(key)) throw new RunGoneError("Its parent has left the state.");
    },
  });
  held?.release();
  return undefined;
}

/** Starts the child of an open effect, or tells its parent how it has ended. Safe to repeat. */
export async function seeToChild(runtime: Runtime, run: Run, key: string): Promise<void> {
  const open = run.snapshot.effects[key];
  if (!open) return;
  const id = childId({ runId: run.id, key });
  const stored = await runtime.store.load(id);
  const outcome = stored ? endingOf(stored.snapshot) : await start(runtime, run, key, open);
  if (!outcome) return;
  const [attempt, ended] = [attemptOf(open), outcome.status === "done" ? "is done" : "failed"];
  await run.record({
    kind: "effect",
    key,
    outcome,
    attempt,
    id: `child:${key}#${attempt}`,
    source: "effect",
    reason: stored ? `Its run ${id} ${ended}.` : `${open.name} could not start.`,
    correlationId: open.correlationId,
  });
}

/** The same for a parent that may not be in memory. */
export function joinChild(runtime: Runtime, { runId, key }: Parent): Promise<void> {
  return runtime.use(runId, (run) => seeToChild(runtime, run, key));
}

/** Does nothing to a run that has ended. */
export async function stopRun(run: Run, source: "effect" | "operator", reason: string): Promise<void> {
  if ((run.snapshot.parked ?? run.snapshot).status !== "active") return;
  await run.record({ kind: "stop", id: "stop", source, reason, correlationId: randomUUID() });
}

export function stopChild(runtime: Runtime, parent: Parent): Promise<void> {
  return runtime.use(childId(parent), (run) => stopRun(run, "effect", "Its parent no longer waits for it."));
}

/** Does at once what each step of this node's asks of a child or a parent. If that fails, its job will do it. */
export function followFamily(runtime: Runtime, run: Run): void {
  const { node, track, log } = run.services;
  const attempt = (work: Promise<void>): void =>
    track(
      work.catch((error: unknown) => {
        if (error instanceof RunGoneError && !(error instanceof VersionError)) return;
        log.warn({ error: messageOf(error) }, "Work on a child flow is left to its job.");
      }),
    );
  let last: Snapshot = run.snapshot;
  run.subscribe((entry: JournalEntry) => {
    const [before, { snapshot }] = [last, run];
    last = snapshot;
    if (entry.node !== node || snapshot.recorded) return;
    for (const it of entry.commands)
      if (it.kind === "start_effect" && it.child) attempt(joinChild(runtime, { runId: run.id, key: it.key }));
    for (const key of childrenLeft(before, snapshot, entry.input))
      attempt(stopChild(runtime, { runId: run.id, key }));
    if (snapshot.parent && endingOf(snapshot)) attempt(joinChild(runtime, snapshot.parent));
  });
}
