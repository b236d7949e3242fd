import { HTTPException } from "hono/http-exception";
import type { Insight } from "../../api/insight.ts";
import { FlowError } from "../../core/errors.ts";
import type { Flow } from "../../core/flow.ts";
import { allNodes, dottedName, isLeaf, lineage, metaOf } from "../../core/state-nodes.ts";
import { Queue } from "../../host/queue.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import type { Database } from "../../store/database.ts";
import { definitionsIn } from "../../store/definition-source.ts";
import { droppedAmong } from "../../store/insight/outcomes.ts";
import { lastVersionRun, type Scope, sampleOf } from "../../store/insight/sample.ts";
import { tallyOf } from "../../store/insight/tallies.ts";
import { storable } from "../../store/run-store.ts";
import { FLOW_NAME } from "../definitions/names.ts";
import { figuresOf } from "./figures.ts";

/** No slice is begun after this. Each statement has the database's own time limit. */
export const INSIGHT_MS = 10_000;
const MAX_READERS = 32;

/** Nothing if the name is not known. A flow that is known only by its runs has no code here. */
async function subjectOf(runtime: Runtime, scope: Scope): Promise<{ flow: Flow | undefined } | undefined> {
  const { db } = runtime.services;
  if (!FLOW_NAME.test(scope.flow)) return undefined;
  const usual =
    runtime.flows.find(({ name }) => name === scope.flow)?.version ??
    (await definitionsIn(db).version(scope.flow, "latest"))?.version ??
    (await lastVersionRun(db, scope.flow));
  if (usual === undefined) return undefined;
  const flow = await runtime
    .flowFor(scope.flow, scope.version ?? usual)
    .catch((error: unknown) => (error instanceof FlowError ? undefined : Promise.reject(error)));
  return { flow };
}

/** The journal does not say that a request stands, but the flow says where one does. */
function askingStates(flow: Flow | undefined): string[] {
  return (flow ? allNodes(flow.machine.root) : [])
    .filter((node) => isLeaf(node) && lineage(node).some((it) => metaOf(it).approval))
    .map(dottedName);
}

const queues = new WeakMap<Database, Queue>();

/** However many people ask at once, a live call's step waits behind one slice at most. */
function inTurn<T>(db: Database, read: () => Promise<T>): Promise<T> {
  const queue = queues.get(db) ?? new Queue("Insight", MAX_READERS);
  queues.set(db, queue);
  let begun = false;
  const begin = (): Promise<T> => {
    begun = true;
    return read();
  };
  return queue.run(begin).catch((error: unknown) => {
    if (begun) throw error;
    throw new HTTPException(503, { message: "Too many are asking for insight. Try again in a moment." });
  });
}

async function readSlices<T>(
  { services: { db, clock } }: Runtime,
  scope: Scope,
  read: (ids: string[]) => Promise<T[]>,
): Promise<{ rows: T[]; capped: boolean }> {
  const deadline = clock.now() + INSIGHT_MS;
  const { slices, capped } = await sampleOf(db, scope);
  const rows: T[] = [];
  for (const [index, ids] of slices.entries()) {
    if (index > 0 && clock.now() >= deadline) return { rows, capped: true };
    rows.push(...(await inTurn(db, () => read(ids))));
  }
  return { rows, capped };
}

/** Nothing if no flow, definition or run has the name. */
export async function readInsight(runtime: Runtime, scope: Scope): Promise<Insight | undefined> {
  const subject = await subjectOf(runtime, scope);
  if (!subject) return undefined;
  const asking = askingStates(subject.flow);
  const { rows, capped } = await readSlices(runtime, scope, (ids) =>
    tallyOf(runtime.services.db, ids, asking),
  );
  return { flow: scope.flow, capped, ...figuresOf(rows, subject.flow) };
}

/** The ids of the runs that the insight of `scope` counts as dropped in `state`. */
export async function runsDroppedIn(runtime: Runtime, scope: Scope, state: string): Promise<string[]> {
  const subject = await subjectOf(runtime, scope);
  if (!subject) return [];
  const asking = askingStates(subject.flow);
  const read = (ids: string[]): Promise<string[]> =>
    droppedAmong(runtime.services.db, ids, asking, storable(state));
  return (await readSlices(runtime, scope, read)).rows;
}
