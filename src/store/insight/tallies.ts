import type { Insight } from "../../api/insight.ts";
import type { Queryable } from "../../core/definition.ts";
import { readable } from "../readable-json.ts";
import { USAGE, type Usage } from "../usage-totals.ts";
import { OUTCOMES } from "./outcomes.ts";

/** An action's name may be anything that a model made up. */
const MAX_NAME = 64;

/** What some runs come to. `leaves` has a state for each parallel region. */
export interface Tally {
  outcomes: { fate: keyof Insight["outcomes"]; leaves: string[] | null; count: number }[];
  visits: { state: string; runs: number }[];
  stays: { state: string; ms: number[] }[];
  /** `reason` is null for those that went well. */
  tries: { leaves: string[]; kind: string; event: string; reason: string | null; count: number }[];
  usage: (Usage & { leaves: string[] })[];
}

/** A stay that no step ends lasts to the end of the call, if the run is over and the call outlasted its start. */
const STAYS = `
edges as (
  select run_id, seq, at, state, state = any(after) as enters
  from steps, unnest(before || after) as state
  where moved and (state = any(after)) <> (state = any(before))
), spans as (
  select *, lead(at) over (partition by run_id, state order by seq) as left_at from edges
), lengths as (
  select state, coalesce(left_at, case when status in ('done', 'abandoned') and parted_seq > seq then parted_at end)
    - at as length
  from spans join fates on id = run_id where enters
)`;

/** An effect's key starts with its invocation's number and its name. A saga's steps make one try between them. */
const TRIES = `
events as (
  select before as leaves, kind, left(request, ${MAX_NAME}) as event, nullif(verdict, 'accepted') as reason
  from steps where kind in ('action', 'lookup', 'decision')
  union all (
    select distinct on (run_id, split_part(key, ':', 1)) before, kind, split_part(key, ':', 2),
      case when outcome <> 'done' then outcome when not accepted then verdict end
    from steps where kind = 'effect'
    order by run_id, split_part(key, ':', 1), outcome = 'done' and accepted, seq
  )
)`;

const PARTS: Record<keyof Tally, string> = {
  outcomes: `select fate, case when fate = 'dropped' then left_in end as leaves, count(*) from fates group by 1, 2`,
  visits: `select state, count(distinct run_id) as runs
    from steps, unnest(after || array(select json_array_elements_text(${readable("entered")}))) as state
    where accepted group by state`,
  stays: `select state, array_agg(greatest(0, round(extract(epoch from length) * 1000))) as ms
    from lengths where length is not null group by state`,
  tries: "select leaves, kind, event, reason, count(*) from events group by 1, 2, 3, 4",
  usage: `select string_to_array(state, ',') as leaves, ${USAGE}
    from runs, lateral (select * from ringfence_usage where run_id = runs.id offset 0) as used group by state`,
};

const TALLY = `with ${OUTCOMES}, ${STAYS}, ${TRIES} select ${Object.entries(PARTS)
  .map(([name, rows]) => `(select coalesce(json_agg(part), '[]') from (${rows}) as part) as ${name}`)
  .join(", ")}`;

/** One statement, so that every figure sees a live run at the same step. It gives one row. */
export function tallyOf(db: Queryable, ids: string[], asking: string[]): Promise<Tally[]> {
  return db.query(TALLY, [ids, asking]);
}
