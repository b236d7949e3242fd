import type { Database } from "./database.ts";

/** Below this many pages, any plan is quick. */
const SMALL = 100;

/**
 * A server gathers the planner's statistics by itself, and the embedded database never does. This gathers them
 * for the runs each time that their table has doubled, from a small sample, as live calls wait meanwhile.
 */
export async function refreshStatistics(db: Database): Promise<void> {
  if (db.shared) return;
  const stale = await db.query(
    `select from pg_class where oid = 'ringfence_runs'::regclass
       and pg_relation_size(oid) / current_setting('block_size')::integer > 2 * relpages + ${SMALL}`,
  );
  if (stale.length > 0)
    await db.ownTransaction((tx) =>
      tx.script("set local default_statistics_target = 10; analyze ringfence_runs"),
    );
}
