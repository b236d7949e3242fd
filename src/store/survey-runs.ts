import type { Queryable } from "../core/definition.ts";
import { MAX_PAGE } from "./run-source.ts";
import type { StoredRun } from "./run-store.ts";

export type SurveyRun = Pick<StoredRun, "id" | "flowVersion" | "startedAt" | "state" | "snapshot">;

/** The versions that have a run which is no fork, newest first. */
export async function versionsRun(db: Queryable, flow: string): Promise<number[]> {
  const rows = await db.query<{ version: number }>(
    `select distinct flow_version as version from ringfence_runs
     where flow = $1 and forked_from is null order by 1 desc`,
    [flow],
  );
  return rows.map(({ version }) => version);
}

/** Oldest first and a page at a time, with forks left out. */
export async function* surveyRuns(
  db: Queryable,
  flow: string,
  versions: readonly number[],
): AsyncGenerator<SurveyRun[]> {
  let after = ["-infinity", "00000000-0000-0000-0000-000000000000"];
  for (;;) {
    // The whole snapshot, because a JSON operator fails on a document with \u0000 anywhere in it.
    const page = await db.query<SurveyRun>(
      `select id, flow_version as "flowVersion", started_at as "startedAt", state, snapshot from ringfence_runs
       where flow = $1 and flow_version = any($2) and forked_from is null
         and (started_at, id) > ($3::text::timestamptz, $4::uuid)
       order by started_at, id limit ${MAX_PAGE}`,
      [flow, versions, ...after],
    );
    const last = page.at(-1);
    if (!last) return;
    yield page;
    after = [last.startedAt.toISOString(), last.id];
  }
}
