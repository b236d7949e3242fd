import type { Queryable } from "../core/definition.ts";

const ENTRY = `seq, input_id, at, source, reason, correlation_id, input, verdict, hint, state_before, state_after,
  entered, commands, state_hash, node`;

/**
 * Gives a new run its parent's steps up to `seq`. False if the parent has been deleted. The fork keeps the call's
 * numbers, so that erasure finds it after its parent has expired.
 */
export async function copyParent(
  tx: Queryable,
  forkId: string,
  parentId: string,
  seq: number,
): Promise<boolean> {
  const linked = await tx.query(
    `with parent as (select id, call_from, call_to from ringfence_runs where id = $2 for key share)
     update ringfence_runs as fork
     set forked_from = parent.id, call_from = parent.call_from, call_to = parent.call_to
     from parent where fork.id = $1 returning fork.id`,
    [forkId, parentId],
  );
  await tx.query(
    `insert into ringfence_journal (run_id, ${ENTRY})
     select $1, ${ENTRY} from ringfence_journal where run_id = $2 and seq <= $3`,
    [forkId, parentId, seq],
  );
  return linked.length > 0;
}
