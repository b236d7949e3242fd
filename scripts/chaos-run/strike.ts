import { setTimeout as sleep } from "node:timers/promises";
import type { Deployment } from "./deployment.ts";
import type { FaultRecord } from "./facts.ts";
import { interruptions } from "./interruptions.ts";
import type { Aim, PlannedFault } from "./plan.ts";
import { holdsWithin } from "./wait.ts";

const AIM_LIMIT_MS = 90_000;
/** A node that does not wait for its commit gets this long to say so to the caller or the model. */
const STALL_MS = 100;
const OUTAGE_MS = 2_000;
/** A node stays down until the other has its calls, or for this long. Its start would compete for the same cores. */
const DOWN_MS = 3_000;

/** The node that is now stalled at such a commit, if one came in time. */
async function lieInWait({ ambush }: Deployment, aim: Aim, signal: AbortSignal): Promise<number | undefined> {
  Object.assign(ambush, { aim, caught: undefined });
  await holdsWithin(AIM_LIMIT_MS, () => ambush.caught !== undefined, { signal });
  ambush.aim = undefined;
  await sleep(STALL_MS);
  return ambush.caught;
}

/** The node, once it has a call to lose. */
async function whenBusy(
  { streams }: Deployment,
  node: number,
  signal: AbortSignal,
): Promise<number | undefined> {
  const busy = (): boolean => streams.some((it) => it.node === node && it.firstAudioAt && !it.closedAt);
  return (await holdsWithin(AIM_LIMIT_MS, busy, { signal })) ? node : undefined;
}

/** Whether it did have to recover. */
async function restartDatabase({ postgres }: Deployment): Promise<boolean> {
  await postgres.crash();
  await sleep(OUTAGE_MS);
  await postgres.start();
  return postgres.log.includes("automatic recovery in progress");
}

/** Makes one fault happen, and waits until both nodes are ready again. Gives nothing if it missed. */
export async function strike(
  deployment: Deployment,
  { delayMs, ...fault }: PlannedFault,
  signal: AbortSignal,
): Promise<FaultRecord | undefined> {
  await sleep(delayMs, undefined, { signal });
  const node = await (fault.aim
    ? lieInWait(deployment, fault.aim, signal)
    : whenBusy(deployment, fault.node, signal));
  if (node === undefined) return undefined;
  const at = Date.now();
  let struck = true;
  if (fault.kind === "database restart") struck = await restartDatabase(deployment);
  else {
    await deployment.nodes[node]?.stop(fault.kind === "drain" ? "SIGTERM" : "SIGKILL");
    const takenOver = (): boolean =>
      interruptions({ node, at }, deployment.streams).every(({ ms }) => ms !== undefined);
    await holdsWithin(DOWN_MS, takenOver, { signal });
  }
  await deployment.mend();
  return struck ? { ...fault, node, at, mendedAt: Date.now() } : undefined;
}
