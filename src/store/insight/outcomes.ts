import type { Queryable } from "../../core/definition.ts";
import { readable } from "../readable-json.ts";

/**
 * Common tables for the runs whose ids are in $1, where $2 has the innermost states that wait for an operator.
 * - `steps`: those that did not come too late, or from a stream that had lost the call.
 * - `partings`: the step at which each call ended, or a run with none was stopped. In a transfer, the machine hears of it a step early.
 * - `fates`: each run's outcome.
 *
 * `offset 0` keeps each read a look-up by key. The embedded database has no statistics of the journal, and would scan it.
 */
export const OUTCOMES = `
runs as materialized (
  select run.* from unnest($1::uuid[]) as wanted (id),
    lateral (select id, status, busy, approval_since from ringfence_runs where id = wanted.id offset 0) as run
), steps as materialized (
  select step.* from runs, lateral (
    select run_id, seq, at, entry.verdict, entry.verdict = 'accepted' as accepted,
      coalesce(string_to_array(state_before, ','), '{}') as before, string_to_array(state_after, ',') as after,
      state_before is distinct from state_after as moved, entered,
      commands::text like '%"kind":"hang_up","cause":"flow_hung_up"%' as hangs_up,
      given.kind, given.cause, given.key, given.verdict as answerer,
      coalesce(given.action, given.tool, 'operator.' || given.decision) as request,
      coalesce(given.outcome ->> 'status', given.outcome #>> '{}') as outcome
    from ringfence_journal as entry, json_to_record(${readable("input")})
      as given (kind text, cause text, key text, verdict text, action text, tool text, decision text, outcome json)
    where run_id = runs.id and entry.verdict not in ('late', 'superseded') offset 0
  ) as step
), partings as (
  select distinct on (run_id) run_id, seq, at, cause, moved, before from steps
  where kind in ('hangup', 'stop') or kind = 'transfer' and outcome = 'caller_gone' order by run_id, seq
), signs as (
  select run_id,
    bool_or(cause in ('busy', 'no_answer', 'failed', 'voicemail') or answerer = 'voicemail') as unanswered,
    bool_or(cause = 'transferred' or kind = 'transfer' and outcome = 'answered') as transferred,
    bool_or(cause in ('flow_finished', 'flow_hung_up') or hangs_up) as dismissed,
    max(seq) filter (where after && $2::text[] or kind = 'decision' and accepted) as last_request,
    max(seq) filter (where kind = 'timer' and moved) as last_timeout
  from steps group by run_id
), fates as materialized (
  select id, status, partings.seq as parted_seq, partings.at as parted_at, partings.before as left_in, case
    when status = 'parked' then 'parked'
    when unanswered then 'unanswered'
    when transferred then 'transferred'
    when partings.seq is null or dismissed or approval_since is not null or last_request >= partings.seq
      or not moved and coalesce(last_timeout, 0) < partings.seq and (status = 'done' or status = 'active' and busy)
      then case status when 'active' then 'open' else 'finished' end
    else 'dropped' end as fate
  from runs left join signs on signs.run_id = id left join partings on partings.run_id = id
)`;

/** Those of `ids` whose caller dropped out in `state`, or in a state inside it. */
export async function droppedAmong(
  db: Queryable,
  ids: string[],
  asking: string[],
  state: string,
): Promise<string[]> {
  const rows = await db.query<{ id: string }>(
    `with ${OUTCOMES} select id from fates
     where fate = 'dropped' and exists (select from unnest(left_in) as leaf where starts_with(leaf || '.', $3))`,
    [ids, asking, `${state}.`],
  );
  return rows.map(({ id }) => id);
}
