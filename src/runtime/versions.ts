import { randomUUID } from "node:crypto";
import { entryFor } from "../core/entry.ts";
import { FlowError } from "../core/errors.ts";
import type { Flow } from "../core/flow.ts";
import type { Input } from "../core/input.ts";
import { leavesOf } from "../core/snapshot.ts";
import { allNodes, dottedName, isLeaf } from "../core/state-nodes.ts";
import { step } from "../core/step.ts";
import { versionsTaken } from "../core/upgrade.ts";
import type { StoredRun } from "../store/run-store.ts";
import { RunGoneError, VersionError } from "./errors.ts";
import type { Runtime } from "./runtime.ts";
import { jobChanges } from "./writer.ts";

const MAX_COLLISIONS = 5;

type RunVersion = Pick<StoredRun, "id" | "flow" | "flowVersion">;

function refusal({ id, flow, flowVersion }: RunVersion, why: string): VersionError {
  return new VersionError(`Run ${id} is of ${flow} version ${flowVersion}, and ${why} The run is unchanged.`);
}

function unlessFaulty<T>(run: RunVersion, loading: Promise<T>): Promise<T> {
  return loading.catch((error: unknown) => {
    if (!(error instanceof FlowError)) throw error;
    throw refusal(run, `that version is not served here, as it does not load. ${error.message}`);
  });
}

/** The flow that this node has for a run, whether or not that may step it. */
export function flowOfRun(runtime: Runtime, run: RunVersion): Promise<Flow | undefined> {
  return unlessFaulty(run, runtime.flowFor(run.flow, run.flowVersion));
}

async function flowFor(runtime: Runtime, stored: StoredRun): Promise<Flow> {
  // A real caller's effects are those of a node that lists the flow, whatever this one's registry has by their names.
  const ours = runtime.lists(stored.flow) || stored.call?.carrier === "browser" || stored.forkedFrom !== null;
  const version = stored.flowVersion;
  // After a reload, a version that has been replaced steps only the runs that the present one cannot take.
  const present = runtime.flows.find((it) => it.name === stored.flow && versionsTaken(it).includes(version));
  const flow = present ?? (ours ? await flowOfRun(runtime, stored) : undefined);
  if (!flow) throw refusal(stored, "that flow is not served here.");
  if (version > flow.version) throw refusal(stored, `this node has the older version ${flow.version}.`);
  if (!versionsTaken(flow).includes(version)) {
    throw refusal(
      stored,
      `version ${flow.version} has no upgrade from it. Declare one in upgrades, or serve version ${version} until its runs have ended.`,
    );
  }
  const states = allNodes(flow.machine.root).filter(isLeaf).map(dottedName);
  const missing = leavesOf(stored.snapshot.value).find((name) => !states.includes(name));
  if (missing && version === flow.version) {
    throw refusal(
      stored,
      `its state ${missing} is gone or has gained children, although the version is the same. Raise the version, and declare an upgrade.`,
    );
  }
  await unlessFaulty(stored, runtime.prepare(flow));
  return flow;
}

/**
 * Loads a run with the flow that may step it, upgrading it first if that flow is newer and says how.
 * `inUse` is the flow with which it is in memory, and which a reload must not take from under its call.
 */
export async function loadRun(
  runtime: Runtime,
  id: string,
  inUse?: Flow,
): Promise<{ flow: Flow; stored: StoredRun }> {
  const { store, queue, node, clock } = runtime.services;
  for (let tries = 0; tries < MAX_COLLISIONS; tries++) {
    const stored = await store.load(id);
    if (!stored) throw new RunGoneError("There is no such run.");
    // It has no jobs, and taking it up would run effects that may be days old.
    if (stored.status === "active" && !(await store.journal(id, stored.seq - 1))[0]?.hash)
      throw refusal(stored, "it was left open in format 1, so it is not taken up again.");
    const flow = inUse?.version === stored.flowVersion ? inUse : await flowFor(runtime, stored);
    const { flowVersion: from, snapshot: before } = stored;
    if (from === flow.version) return { flow, stored };

    const input: Input = {
      kind: "upgrade",
      from,
      to: flow.version,
      before,
      id: `upgrade:${flow.version}`,
      at: clock.now(),
      source: "server",
      reason: `Version ${flow.version} took the run over.`,
      correlationId: randomUUID(),
    };
    const result = step(flow, before, input);
    if (!result.verdict.accepted)
      throw refusal(stored, `the upgrade to version ${flow.version} failed. ${result.verdict.hint}`);
    await store.append(
      id,
      { ...entryFor(flow, stored.seq + 1, input, before, result), node },
      result.snapshot,
      {
        also: jobChanges(queue, { id, flow, from }, before, result.snapshot),
        flowVersion: flow.version,
        notify: true,
      },
    );
  }
  throw new Error("Another writer keeps changing this run.");
}
