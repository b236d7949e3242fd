import type { RunFilter } from "../store/run-search.ts";
import type { ListedRun } from "../store/run-source.ts";
import { openReader } from "./backend.ts";
import { chosenRun, filterIn } from "./chosen-runs.ts";
import { print, printJson, table, timeOf } from "./print.ts";
import { describeRun } from "./timeline.ts";

interface ListOptions extends RunFilter {
  limit: number;
  before?: string;
  json?: boolean;
}

export function rowOf({
  id,
  startedAt,
  flow,
  flowVersion,
  status,
  state,
  call,
  forkedFrom,
}: ListedRun): string[] {
  const numbers = call && (call.from || call.to ? `${call.from || "withheld"} > ${call.to}` : call.carrier);
  const origin = forkedFrom ? `fork of ${forkedFrom.slice(0, 8)}` : (numbers ?? "");
  return [id, timeOf(startedAt), `${flow} ${flowVersion}`, status, origin, state];
}

export async function listRuns(options: ListOptions): Promise<void> {
  await using source = await openReader();
  const before = options.before && (await chosenRun(source, options.before)).id;
  const { runs, next } = await source.list(filterIn(options), { limit: options.limit, before });
  const last = next && runs.at(-1)?.id;
  if (options.json) return printJson({ runs, next: last ?? null });
  if (runs.length === 0) return print(["No runs."]);
  print(table([["ID", "STARTED", "FLOW", "STATUS", "CALL", "STATE"], ...runs.map(rowOf)]));
  if (last) console.error(`There are more. Add: --before ${last}`);
}

export async function showRun(id: string, { json }: { json?: boolean }): Promise<void> {
  await using source = await openReader();
  const run = await chosenRun(source, id);
  if (json) printJson(run);
  else print(describeRun(run));
}
