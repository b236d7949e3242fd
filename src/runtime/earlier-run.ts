import type { JournalEntry } from "../core/entry.ts";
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
  const since = Math.max(0, clock.now() - flow.limits.ringBackMs);
  const recent = await store.recentCallsOf(flow.name, identity, ownId, since);
  const live = recent.some(({ snapshot }) => snapshot.caller === "present");
  for (const last of recent) {
    if (last.status === "done" || !versionsTaken(flow).includes(last.flowVersion)) return undefined;
    // A run in which someone else was verified afterwards holds that person's details.
    if (last.snapshot.identities?.length !== 1) return undefined;
    if (onlyListened(await store.journal(last.id))) continue;
    try {
      return { identity, runId: last.id, live, ...carried(flow, last.flowVersion, last.snapshot) };
    } catch {
      // An upgrade that throws must not keep the caller from signing in.
      return undefined;
    }
  }
  return undefined;
}

/** It was itself told of an earlier call, and nothing was done after that. What it copied may be stale by now. */
function onlyListened(journal: readonly JournalEntry[]): boolean {
  const told = journal.findIndex(({ input }) => input.earlier);
  const worked = ({ input, verdict, commands }: JournalEntry, after: number): boolean =>
    (after > 0 && input.kind === "action" && verdict.accepted) ||
    commands.some(({ kind }) => kind === "start_effect");
  return told >= 0 && !journal.slice(told).some(worked);
}
