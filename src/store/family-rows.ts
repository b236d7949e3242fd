import type { Queryable } from "../core/definition.ts";
import type { Snapshot } from "../core/snapshot.ts";
import { USAGE, type Usage } from "./usage-totals.ts";

/** Gives the parent's snapshot, which cannot change before the transaction ends. Nothing if it has been deleted. */
export async function linkToParent(
  tx: Queryable,
  id: string,
  parentId: string,
): Promise<Snapshot | undefined> {
  await tx.query("update ringfence_runs set parent_id = $2 where id = $1", [id, parentId]);
  const [parent] = await tx.query<{ snapshot: Snapshot }>(
    "select snapshot from ringfence_runs where id = $1 for share",
    [parentId],
  );
  return parent?.snapshot;
}

/** Of a run and its children, at any depth. */
export function usageOfFamily(db: Queryable, id: string): Promise<Usage[]> {
  return db.query(
    `with recursive family (id) as (
       select $1::uuid union all select run.id from ringfence_runs as run join family on run.parent_id = family.id
     )
     select ${USAGE} from ringfence_usage where run_id in (select id from family) group by model`,
    [id],
  );
}
