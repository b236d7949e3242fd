import type { Queryable } from "../core/definition.ts";
import type { Database } from "./database.ts";
import { FORMAT_1, findRuns, type Paging, type RunFilter } from "./run-search.ts";
import { type RunSummary, type StoredRun, SUMMARY } from "./run-store.ts";

/** A server of the earlier release may still have a call that has changed as lately as this. */
const MAY_BE_LIVE_MS = 60 * 60_000;

export type WhyKept = "live" | "open_work" | "parked";

export interface ErasureRequest extends Pick<RunFilter, "number" | "identity" | "flow">, Paging {
  /** Without it, nothing is deleted. */
  confirm: boolean;
  includeParked: boolean;
}

export interface Erasure {
  erased: RunSummary[];
  kept: (RunSummary & { why: WhyKept })[];
  next: string | null;
  /** An identity was asked for, and there are runs from before identities were stored. */
  unsearched: boolean;
}

type Candidate = Omit<StoredRun, "seq"> & { busy: boolean; format1: boolean };

function whyKept(
  { status, snapshot, holder, busy, format1, updatedAt }: Candidate,
  now: number,
): WhyKept | undefined {
  if (format1 && status === "active") return now - updatedAt.getTime() < MAY_BE_LIVE_MS ? "live" : undefined;
  if (holder) return "live";
  // Nothing that a fork with effects off has open is real.
  if (snapshot.recorded) return undefined;
  if (busy && snapshot.caller === "present") return "live";
  if (status === "parked") return "parked";
  return busy || status === "active" ? "open_work" : undefined;
}

/** Journals and effects' outcomes go with their runs. */
async function remove(tx: Queryable, ids: string[]): Promise<void> {
  if (ids.length === 0) return;
  await tx.query("delete from ringfence_runs where id = any($1)", [ids]);
  // pg-boss deletes by queue and id alone, and a job that has failed or finished is in no snapshot.
  await tx.query("delete from ringfence_jobs.job where data->>'runId' = any($1)", [ids]);
}

/** One page of a caller's runs, with all their forks. */
export function erase(db: Database, request: ErasureRequest, now: number): Promise<Erasure> {
  const { number, identity, flow, confirm, includeParked } = request;
  if (!number && !identity) throw new Error("An erasure needs a number or an identity.");
  return db.transaction(async (tx) => {
    const { runs, next } = await findRuns(tx, { number, identity, flow }, request);
    const lock = (column: string, ids: string[]): Promise<Candidate[]> =>
      tx.query(
        `select ${SUMMARY}, snapshot, holder, busy, ${FORMAT_1} as format1 from ringfence_runs
         where ${column} = any($1) order by started_at desc, id desc ${confirm ? "for update" : ""}`,
        [ids],
      );
    const idsOf = (these: RunSummary[]): string[] => these.map(({ id }) => id);
    // A generation at a time, as a run that is locked can gain no more forks.
    const found = new Map<string, Candidate>();
    for (
      let more = await lock("id", idsOf(runs));
      more.length > 0;
      more = await lock("forked_from", idsOf(more))
    )
      for (const run of more) found.set(run.id, run);

    const result: Erasure = { erased: [], kept: [], next, unsearched: false };
    for (const run of found.values()) {
      const { snapshot: _, holder: __, busy: ___, format1: ____, ...summary } = run;
      const why = whyKept(run, now);
      if (!why || (why === "parked" && includeParked)) result.erased.push(summary);
      else result.kept.push({ ...summary, why });
    }
    if (confirm) await remove(tx, idsOf(result.erased));
    // If any run is of format 1, the oldest is.
    const [oldest] = await tx.query<{ format1: boolean }>(
      `select ${FORMAT_1} as format1 from ringfence_runs order by started_at, id limit 1`,
    );
    return { ...result, unsearched: Boolean(identity && oldest?.format1) };
  });
}

/** Deletes up to `limit` runs that are over and last changed before `cutoff`, and says how many. */
export function expire(db: Database, cutoff: number, limit: number): Promise<number> {
  return db.transaction(async (tx) => {
    // The start is indexed, and is never after the last change.
    const rows = await tx.query<{ id: string }>(
      `select id from ringfence_runs
       where started_at < $1 and updated_at < $1 and not busy and status <> 'parked'
         and (status <> 'active' or ${FORMAT_1})
       order by started_at limit $2 for update skip locked`,
      [new Date(cutoff).toISOString(), limit],
    );
    await remove(
      tx,
      rows.map(({ id }) => id),
    );
    return rows.length;
  });
}
