import type { Queryable } from "../core/definition.ts";
import type { Ending } from "../core/input.ts";
import type { Database } from "./database.ts";

/**
 * Runs `work` unless the key has an ending already, and stores its ending in the same transaction. A failure
 * is stored too, so that a slow earlier attempt cannot go on to succeed. If `work` throws, nothing is stored.
 */
export function once(
  db: Database,
  runId: string,
  key: string,
  work: (tx: Queryable) => Promise<Ending>,
): Promise<Ending> {
  return db.transaction(async (tx) => {
    // This waits for an attempt that is still under way.
    const [claim] = await tx.query<{ outcome: Ending | null }>(
      `insert into ringfence_effect_outcomes values ($1, $2)
       on conflict (run_id, key) do update set key = excluded.key returning outcome`,
      [runId, key],
    );
    if (claim?.outcome) return claim.outcome;
    await tx.script("savepoint work");
    const ending = await work(tx);
    if (ending.status === "failed") await tx.script("rollback to savepoint work");
    await tx.query("update ringfence_effect_outcomes set outcome = $3 where run_id = $1 and key = $2", [
      runId,
      key,
      JSON.stringify(ending),
    ]);
    return ending;
  });
}
