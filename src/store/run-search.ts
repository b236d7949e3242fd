import type { Queryable } from "../core/definition.ts";
import type { RunStatus } from "../core/snapshot.ts";
import { readable } from "./readable-json.ts";
import { type Bind, idStarts, matchesOf, rare } from "./run-matches.ts";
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

export interface RunSearch extends RunFilter {
  /** Whether a caller is on the line. */
  live?: boolean | undefined;
  version?: number | undefined;
  ids?: string[] | undefined;
  /** The text of a search box. */
  q?: string | undefined;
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

/**
 * A call has no holder while its stream is away or a transfer rings. Nor has a fork that waits for one.
 * A run with no call has one while `ringfence run` follows it.
 */
const LIVE = `(busy and (holder is not null and (carrier is not null or forked_from is not null)
  or carrier is not null and ${readable("snapshot")} ->> 'caller' = 'present'))`;

const NEWEST_FIRST = "order by started_at desc, id desc";

function conditionsOf(filter: RunFilter, before: string | undefined, $: Bind): (string | undefined)[] {
  const { flow, status, number, identity, since, until, prefix } = filter;
  const [beforeId, beforeAt] = before?.split("_") ?? [];
  const caller = number && $(number);
  return [
    flow && `flow = ${$(flow)}`,
    status && `status = ${$(status)}`,
    caller && `(call_from = ${caller} and not ${PLACED} or call_to = ${caller} and ${PLACED})`,
    identity && rare(`identities @> array[${$(identity)}]`),
    since && `started_at >= ${$(since)}`,
    until && `started_at < ${$(until)}`,
    prefix && idStarts(prefix, $),
    beforeId &&
      (beforeAt
        ? `(started_at, id) < (${$(new Date(Number(beforeAt)).toISOString())}, ${$(beforeId)})`
        : `(started_at, id) < (select started_at, id from ringfence_runs where id = ${$(beforeId)})`),
  ];
}

function allOf(conditions: (string | false | undefined)[]): string {
  return ["true", ...conditions.filter(Boolean)].join(" and ");
}

function binder(params: unknown[]): Bind {
  return (value) => `$${params.push(typeof value === "string" ? storable(value) : value)}`;
}

function pageOf<T extends RunSummary>(found: T[], limit: number): Page<T> {
  const last = found.length > limit ? found[limit - 1] : undefined;
  return { runs: found.slice(0, limit), next: last ? `${last.id}_${last.startedAt.getTime()}` : null };
}

/** Newest first. It also reads a database that has not been migrated. */
export async function findRuns(
  db: Queryable,
  filter: RunFilter,
  { limit, before }: Paging,
): Promise<Page<RunSummary>> {
  const params: unknown[] = [];
  const $ = binder(params);
  const where = allOf(conditionsOf(filter, before, $));
  const sql = `select ${SUMMARY} from ringfence_runs where ${where} ${NEWEST_FIRST} limit ${$(limit + 1)}`;
  return pageOf(await db.query<RunSummary>(sql, params), limit);
}

/** The same for the console, which needs every migration. */
export async function searchRuns(
  db: Queryable,
  { live, version, ids, q, ...filter }: RunSearch,
  { limit, before }: Paging,
): Promise<Page<RunSummary & { live: boolean }>> {
  const params: unknown[] = [];
  const $ = binder(params);
  const where = allOf([
    ...conditionsOf(filter, before, $),
    live !== undefined && (live ? LIVE : `not ${LIVE}`),
    version !== undefined && `flow_version = ${$(version)}`,
    ids && `id = any(${$(ids)})`,
  ]);
  const page = `${NEWEST_FIRST} limit ${$(limit + 1)}`;
  const newest = (match: string): string =>
    `(select id from ringfence_runs where ${where} and ${match} ${page})`;
  const chosen = q ? `id = any(array(${matchesOf(q, $, newest).join(" union all ")}))` : where;
  const sql = `select ${SUMMARY}, ${LIVE} as live from ringfence_runs where ${chosen} ${page}`;
  return pageOf(await db.query<RunSummary & { live: boolean }>(sql, params), limit);
}
