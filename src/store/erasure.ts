import type { Queryable } from "../core/definition.ts";
import type { Database } from "./database.ts";
import { jobSchema } from "./job-queue.ts";
import { FORMAT_1, findRuns, type Paging, type RunFilter } from "./run-search.ts";
import { MAX_PAGE } from "./run-source.ts";
import { type RunSummary, type StoredRun, SUMMARY, storable } from "./run-store.ts";

/** A server of the earlier release may still have a call that has changed as lately as this. */
const MAY_BE_LIVE_MS = 60 * 60_000;

export type WhyKept = "live" | "open_work" | "parked" | "fork";

export interface ErasureRequest extends Pick<RunFilter, "number" | "identity" | "flow">, Paging {
  /** Without it, nothing is deleted. */
  confirm: boolean;
  includeParked: boolean;
}

export interface Erasure {
  erased: RunSummary[];
  kept: (RunSummary & { why: WhyKept })[];
  /** Calls that are being placed to the number. Each will have a run, under this id. */
  ringing: string[];
  next: string | null;
  /** An identity was asked for, and there are runs from before identities were stored. */
  unsearched: boolean;
}

type Candidate = Omit<StoredRun, "seq"> & { busy: boolean; format1: boolean; awaited: boolean };

/** A child run that went now would be started again by its parent. */
const AWAITED = `exists (select from ringfence_runs as parent
  where parent.id = ringfence_runs.parent_id and (parent.busy or parent.status = 'parked'))`;

function idsOf(rows: { id: string }[]): string[] {
  return rows.map(({ id }) => id);
}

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

/** A child is found only through its parent, and a parent may yet need its child. */
function keepFamilies(found: ReadonlyMap<string, Candidate>, reasons: Map<string, WhyKept>): void {
  for (let size = -1; size < reasons.size; ) {
    size = reasons.size;
    for (const { id, awaited, snapshot } of found.values()) {
      const parentId = snapshot.parent?.runId;
      if (!parentId) continue;
      const parentGoes = found.has(parentId) && !reasons.has(parentId);
      if (parentGoes && reasons.has(id)) reasons.set(parentId, "open_work");
      if (!parentGoes && awaited && !reasons.has(id)) reasons.set(id, "open_work");
    }
  }
}

/** Journals, effects' outcomes, usage and sound go with their runs. */
async function remove(tx: Queryable, ids: string[]): Promise<void> {
  if (ids.length === 0) return;
  await tx.query("delete from ringfence_runs where id = any($1)", [ids]);
  // pg-boss deletes by queue and id alone, and a job that has failed or finished is in no snapshot.
  await tx.query(`delete from ${await jobSchema(tx)}.job where data->>'runId' = any($1)`, [ids]);
}

async function ringingTo(tx: Queryable, { number, flow }: ErasureRequest): Promise<string[]> {
  const orders = await tx.query<{ id: string }>(
    `select id from ringfence_dials where call_to = $1 and flow = coalesce($2, flow)
     order by due_at limit ${MAX_PAGE}`,
    [number ?? null, flow ? storable(flow) : null],
  );
  return idsOf(orders);
}

/** One page of a caller's runs, with all their forks and children. */
export function erase(db: Database, request: ErasureRequest, now: number): Promise<Erasure> {
  const { number, identity, flow, confirm, includeParked } = request;
  if (!number && !identity) throw new Error("An erasure needs a number or an identity.");
  return db.ownTransaction(async (tx) => {
    // Asked first, so that a call which is answered meanwhile is found in one place or the other.
    const ringing = await ringingTo(tx, request);
    const { runs, next } = await findRuns(tx, { number, identity, flow }, request);
    const lock = (condition: string, ids: string[]): Promise<Candidate[]> =>
      tx.query(
        `select ${SUMMARY}, snapshot, holder, busy, ${FORMAT_1} as format1, ${AWAITED} as awaited
         from ringfence_runs where ${condition} order by started_at desc, id desc ${confirm ? "for update" : ""}`,
        [ids],
      );
    // A generation at a time, as a run that is locked can gain no more forks or children.
    const found = new Map<string, Candidate>();
    for (
      let more = await lock("id = any($1)", idsOf(runs));
      more.length > 0;
      more = await lock("forked_from = any($1) or parent_id = any($1)", idsOf(more))
    )
      for (const run of more) found.set(run.id, run);

    const reasons = new Map<string, WhyKept>();
    for (const run of found.values()) {
      const why = whyKept(run, now);
      if (!why || (why === "parked" && includeParked)) continue;
      reasons.set(run.id, why);
      // A fork from before the caller was verified has no identity, so the next try finds it only through these.
      for (let id = identity && run.forkedFrom; id; id = found.get(id)?.forkedFrom)
        if (!reasons.has(id)) reasons.set(id, "fork");
    }

    keepFamilies(found, reasons);

    const result: Erasure = { erased: [], kept: [], ringing, next, unsearched: false };
    for (const run of found.values()) {
      const { snapshot: _, holder: __, busy: ___, format1: ____, awaited: _____, ...summary } = run;
      const why = reasons.get(run.id);
      if (why) result.kept.push({ ...summary, why });
      else result.erased.push(summary);
    }
    if (confirm) await remove(tx, idsOf(result.erased));
    // If any run is of format 1, the oldest is.
    const [oldest] = await tx.query<{ format1: boolean }>(
      `select ${FORMAT_1} as format1 from ringfence_runs order by started_at, id limit 1`,
    );
    return { ...result, unsearched: Boolean(identity && oldest?.format1) };
  });
}

/**
 * Deletes up to `limit` runs, and says how many: those that are over and last changed before `cutoff`, and forks
 * with effects off whose parent has gone. Such a fork holds its parent's results, and may stay parked for ever.
 * Child runs go before the run that started them.
 */
export function expire(db: Database, cutoff: number, limit: number): Promise<number> {
  return db.ownTransaction(async (tx) => {
    // The start is indexed, and is never after the last change.
    const old = await tx.query<{ id: string }>(
      `select id from ringfence_runs
       where started_at < $1 and updated_at < $1 and not busy and status <> 'parked'
         and (status <> 'active' or ${FORMAT_1}) and not ${AWAITED}
         and not exists (select from ringfence_runs as child where child.parent_id = ringfence_runs.id)
       order by started_at limit $2 for update skip locked`,
      [new Date(cutoff).toISOString(), limit],
    );
    const orphans = await tx.query<{ id: string }>(
      `select id from ringfence_runs fork
       where forked_from is not null and holder is null
         and not exists (select from ringfence_runs where id = fork.forked_from)
         and exists (select from ringfence_journal
           where run_id = fork.id and input_id = 'fork:' || fork.id and input::text like '%"recorded":%')
       limit $1 for update skip locked`,
      [limit - old.length],
    );
    const ids = [...new Set(idsOf([...old, ...orphans]))];
    await remove(tx, ids);
    return ids.length;
  });
}
