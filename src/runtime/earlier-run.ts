import type { Flow } from "../core/flow.ts";
import type { EarlierRun } from "../core/input.ts";
import { carried, versionsTaken } from "../core/upgrade.ts";
import type { RunServices } from "./writer.ts";

/** The run of this caller's last call, if that was recent and its flow had not ended. */
export async function earlierRun(
  { store, clock }: RunServices,
  flow: Flow,
  ownId: string,
  identity: string,
): Promise<EarlierRun | undefined> {
  const last = await store.lastCallOf(flow.name, identity, ownId);
  if (!last || last.status === "done" || !versionsTaken(flow).includes(last.flowVersion)) return undefined;
  // A run in which someone else was verified afterwards holds that person's details.
  if (last.snapshot.identities?.length !== 1) return undefined;
  if (last.updatedAt.getTime() < clock.now() - flow.limits.ringBackMs) return undefined;
  try {
    return { identity, runId: last.id, ...carried(flow, last.flowVersion, last.snapshot) };
  } catch {
    // An upgrade that throws must not keep the caller from signing in.
    return undefined;
  }
}
