import type { Queryable } from "../../core/definition.ts";

export const MAX_RUNS = 2_000;
export const MAX_STEPS = 50_000;
/** The embedded database has one connection, so a live call's step may wait for a whole slice. */
export const SLICE_STEPS = 500;

export interface Scope {
  flow: string;
  since?: string | undefined;
  version?: number | undefined;
}

export interface Sample {
  /** The runs' ids, newest first, in groups that one statement reads quickly. */
  slices: string[][];
  capped: boolean;
}

/** The newest runs of a flow, with forks left out. */
export async function sampleOf(db: Queryable, { flow, since, version }: Scope): Promise<Sample> {
  // With no statistics, the planner would expect fewer runs than the limit, and sort them all. So it is told neither.
  const runs = await db.query<{ id: string; seq: number }>(
    `select id, seq from ringfence_runs
     where flow = $1 and started_at >= $2::text::timestamptz and ($3::integer is null or flow_version = $3)
       and coalesce(forked_from is null, false)
     order by started_at desc, id desc limit (select ${MAX_RUNS + 1})`,
    [flow, since ?? "-infinity", version ?? null],
  );
  const slices: string[][] = [];
  let [steps, inSlice] = [0, Number.POSITIVE_INFINITY];
  for (const [index, { id, seq }] of runs.entries()) {
    if (index === MAX_RUNS || steps >= MAX_STEPS) return { slices, capped: true };
    if (inSlice + seq > SLICE_STEPS) {
      slices.push([]);
      inSlice = 0;
    }
    slices.at(-1)?.push(id);
    inSlice += seq;
    steps += seq;
  }
  return { slices, capped: false };
}

/** Nothing if the flow has no run. */
export async function lastVersionRun(db: Queryable, flow: string): Promise<number | undefined> {
  const [newest] = await db.query<{ version: number }>(
    `select flow_version as version from ringfence_runs where flow = $1 order by started_at desc, id desc limit 1`,
    [flow],
  );
  return newest?.version;
}
