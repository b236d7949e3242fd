import type { Approval } from "../core/approval.ts";
import type { Queryable } from "../core/definition.ts";
import type { Input, InputOf } from "../core/input.ts";
import type { Snapshot } from "../core/snapshot.ts";

export interface Waiting {
  id: string;
  flow: string;
  forkedFrom: string | null;
  snapshot: Snapshot;
}

/** A place in the list. It stays good although its own request has been decided since. */
export interface Place {
  since: number;
  id: string;
}

export type StoredDecision = InputOf<"decision">;

const BATCH = 200;
const MAX_BATCHES = 10;

/**
 * The runs that wait for an operator, oldest request first, without forks. It reads a bounded number, so a page
 * can be short although there is a `next`.
 */
export async function waitingRuns(
  db: Queryable,
  wanted: (approval: Approval) => boolean,
  limit: number,
  after?: Place,
): Promise<{ runs: Waiting[]; next?: Place }> {
  const runs: Waiting[] = [];
  let next = after;
  for (let batch = 0; batch < MAX_BATCHES; batch++) {
    // Not filtered in SQL: Postgres cannot look inside JSON that has a \u0000 anywhere, and callers' text can.
    const rows = await db.query<Waiting & { since: Date }>(
      `select id, flow, forked_from as "forkedFrom", snapshot, approval_since as since from ringfence_runs
       where approval_since is not null and forked_from is null
         ${next ? "and (approval_since, id) > ($1::timestamptz, $2::uuid)" : ""}
       order by approval_since, id limit ${BATCH}`,
      next ? [new Date(next.since).toISOString(), next.id] : [],
    );
    for (const { since, ...run } of rows) {
      if (run.snapshot.approval && wanted(run.snapshot.approval)) {
        if (runs.length === limit) return { runs, next };
        runs.push(run);
      }
      next = { since: since.getTime(), id: run.id };
    }
    if (rows.length < BATCH) return { runs };
  }
  return { runs, next };
}

/** The decision that settled the request whose digest starts so. There can be only one. */
export async function decisionOn(
  db: Queryable,
  runId: string,
  digest: string,
): Promise<StoredDecision | undefined> {
  const rows = await db.query<{ input: Input }>(
    "select input from ringfence_journal where run_id = $1 and source = 'operator' and verdict = 'accepted'",
    [runId],
  );
  return rows
    .flatMap(({ input }) => (input.kind === "decision" ? [input] : []))
    .find((input) => input.digest.startsWith(digest));
}
