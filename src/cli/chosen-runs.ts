import type { RunFilter } from "../store/run-search.ts";
import { type RunRecord, type RunSource, recordsOf } from "../store/run-source.ts";
import { UsageError } from "./usage-error.ts";

/** The filters among a command's options. */
export function filterIn({ flow, status, number, identity, since, until }: RunFilter): RunFilter {
  return { flow, status, number, identity, since, until };
}

/** The one run whose id starts so. */
export async function chosenRun(source: RunSource, prefix: string): Promise<RunRecord> {
  const { runs, next } = await source.list({ prefix }, { limit: 5 });
  if (runs.length > 1) {
    const ids = runs.map(({ id }) => id).join(", ");
    throw new UsageError(`Several runs start with ${prefix}: ${ids}${next ? " and more" : ""}.`);
  }
  const record = runs[0] && (await source.record(runs[0].id));
  if (!record) throw new UsageError(`There is no run ${prefix}.`);
  return record;
}

/** The runs that are named, or with none named, all that match. */
export async function* chosenRuns(
  source: RunSource,
  ids: string[],
  filter: RunFilter,
): AsyncGenerator<RunRecord> {
  if (ids.length === 0) yield* recordsOf(source, filter);
  const seen = new Set<string>();
  for (const prefix of ids) {
    const run = await chosenRun(source, prefix);
    if (!seen.has(run.id)) yield run;
    seen.add(run.id);
  }
}

export function refuseBoth(ids: string[], filter: RunFilter): void {
  const [name] = Object.entries(filterIn(filter)).find(([, value]) => value) ?? [];
  if (name && ids.length > 0) throw new UsageError(`Give either ids or filters such as --${name}, not both.`);
}
