import type { Queryable } from "../core/definition.ts";

/** When the run came into the innermost state that it was in before step `seq`. It reads back only that far. */
export async function enteredAt(
  db: Queryable,
  runId: string,
  state: string,
  seq: number,
): Promise<number | undefined> {
  const [row] = await db.query<{ at: Date }>(
    `select at from ringfence_journal
     where run_id = $1 and seq < $2 and $3 <> all(string_to_array(coalesce(state_before, ''), ','))
     order by seq desc limit 1`,
    [runId, seq, state],
  );
  return row?.at.getTime();
}

/** The steps after the first, up to `seq`, that entered a state. */
export async function transitionsUpTo(db: Queryable, runId: string, seq: number): Promise<number> {
  const [row] = await db.query<{ count: number }>(
    `select count(*) from ringfence_journal
     where run_id = $1 and seq between 2 and $2 and input_id not like 'upgrade:%'
       and (entered::text <> '[]' or state_before <> state_after)`,
    [runId, seq],
  );
  return row?.count ?? 0;
}

export function parkedByFlow(db: Queryable): Promise<{ flow: string; count: number }[]> {
  return db.query(
    "select flow, count(*) from ringfence_runs where status = 'parked' and forked_from is null group by flow",
  );
}
