import type { Queryable } from "../core/definition.ts";
import type { RunStatus } from "../core/snapshot.ts";
import { type RunSummary, SUMMARY, storable } from "./run-store.ts";

export interface RunFilter {
  flow?: string | undefined;
  status?: RunStatus | undefined;
  /** The caller's: who rang, or for a placed call who was rung. */
  number?: string | undefined;
  identity?: string | undefined;
  /** Started at or after this time, and before `until`. Both are in ISO form. */
  since?: string | undefined;
  until?: string | undefined;
  /** How the id starts, in lower case. */
  prefix?: string | undefined;
}

export interface Paging {
  limit: number;
  /** A run's id, or the `next` of the page before, which still works when that run has been deleted. */
  before?: string | undefined;
}

export interface Page<T> {
  runs: T[];
  next: string | null;
}

// As text, because a JSON operator fails on a document with \u0000 anywhere in it.
const PLACED = `exists (select from ringfence_journal
  where run_id = ringfence_runs.id and seq = 1 and input::text like '%"direction":"outbound"%')`;

/** Its last step was written by a release that had no recovery. */
export const FORMAT_1 = `exists (select from ringfence_journal
  where run_id = ringfence_runs.id and seq = ringfence_runs.seq and state_hash is null)`;

function idBetween(prefix: string): string[] {
  return ["0", "f"].map((digit) => prefix.replaceAll("-", "").padEnd(32, digit));
}

/** Newest first. */
export async function findRuns(
  db: Queryable,
  { flow, status, number, identity, since, until, prefix }: RunFilter,
  { limit, before }: Paging,
): Promise<Page<RunSummary>> {
  const params: unknown[] = [];
  const $ = (value: string): string => `$${params.push(storable(value))}`;
  const [beforeId, beforeAt] = before?.split("_") ?? [];
  const caller = number && $(number);
  const conditions = [
    flow && `flow = ${$(flow)}`,
    status && `status = ${$(status)}`,
    caller && `(call_from = ${caller} and not ${PLACED} or call_to = ${caller} and ${PLACED})`,
    identity && `identities @> array[${$(identity)}]`,
    since && `started_at >= ${$(since)}`,
    until && `started_at < ${$(until)}`,
    prefix && `id between ${idBetween(prefix).map($).join(" and ")}`,
    beforeId &&
      (beforeAt
        ? `(started_at, id) < (${$(new Date(Number(beforeAt)).toISOString())}, ${$(beforeId)})`
        : `(started_at, id) < (select started_at, id from ringfence_runs where id = ${$(beforeId)})`),
  ];
  const found = await db.query<RunSummary>(
    `select ${SUMMARY} from ringfence_runs where ${["true", ...conditions.filter(Boolean)].join(" and ")}
     order by started_at desc, id desc limit $${params.push(limit + 1)}`,
    params,
  );
  const last = found.length > limit ? found[limit - 1] : undefined;
  return { runs: found.slice(0, limit), next: last ? `${last.id}_${last.startedAt.getTime()}` : null };
}
