import { randomUUID } from "node:crypto";
import { recordedIn } from "../core/fork.ts";
import type { Input } from "../core/input.ts";
import { replay, retake } from "../core/replay.ts";
import { copyParent } from "../store/fork-rows.ts";
import type { RunRecord } from "../store/run-source.ts";
import { RunGoneError } from "./errors.ts";
import type { Runtime } from "./runtime.ts";
import { flowOfRun } from "./versions.ts";
import { jobChanges } from "./writer.ts";

/** How long a fork waits for a simulated call, before it ends as one whose caller has gone. */
const FORK_GRACE_MS = 60 * 60_000;

export interface ForkRequest {
  /** The last step to copy. */
  to: number;
  effects: boolean;
  operator: string;
}

/** Starts a new run from a step of `parent`, which stays as it is. */
export async function fork(
  runtime: Runtime,
  parent: RunRecord,
  { to, effects, operator }: ForkRequest,
): Promise<{ id: string } | { refused: string }> {
  const { store, queue, node, clock } = runtime.services;
  const flow = await flowOfRun(runtime, parent);
  const past = replay(flow ? [flow] : [], parent, parent.journal, { to, stored: parent });
  if (past.divergence)
    return { refused: `The run does not replay past step ${past.seq}. ${past.divergence.hint}` };
  if (flow?.version !== past.version || !past.snapshot)
    return { refused: `Step ${to} is of ${parent.flow} version ${past.version}, which is not served here.` };
  // Its approvals, consents and results were given on the word that nothing would come of them.
  if (effects && past.snapshot.recorded)
    return {
      refused: `Effects were off at step ${to}, so a fork from there cannot have them on. Fork the first run.`,
    };

  const [id, at] = [randomUUID(), clock.now()];
  const input: Input = {
    kind: "fork",
    from: parent.id,
    shiftMs: at - (parent.journal[past.seq - 1]?.input.at ?? at),
    graceMs: FORK_GRACE_MS,
    ...(!effects && { recorded: recordedIn(parent.journal, to) }),
    id: `fork:${id}`,
    at,
    source: "operator",
    reason: `${operator} forked it at step ${to}.`,
    correlationId: randomUUID(),
  };
  const { entry, snapshot } = retake(flow, past.snapshot, { seq: past.seq + 1, input });
  if (!entry.verdict.accepted) return { refused: entry.verdict.hint };
  const own = { ...entry, node };
  await store.create({ id, flow: flow.name, flowVersion: flow.version, call: null }, own, snapshot, {
    async also(tx) {
      if (!(await copyParent(tx, id, parent.id, past.seq))) throw new RunGoneError("There is no such run.");
      await jobChanges(queue, { id, flow }, undefined, snapshot)?.(tx);
    },
  });
  await runtime.use(id, async (run) => run.apply([own], [own]));
  return { id };
}
