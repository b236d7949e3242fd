import { against, takeover } from "../core/against.ts";
import type { Divergence } from "../core/divergence.ts";
import { flowOf } from "../data/index.ts";
import type { RunFilter } from "../store/run-search.ts";
import type { RunSource } from "../store/run-source.ts";
import { chosenRuns, filterIn } from "./chosen-runs.ts";
import { differenceLines, nameOf, placeOf } from "./divergence-words.ts";
import { loadDefinition, loadFlow } from "./load-flow.ts";
import { registryAt } from "./load-registry.ts";
import { counted, print, printJson } from "./print.ts";
import { UsageError } from "./usage-error.ts";

export interface GateOptions extends Omit<RunFilter, "flow"> {
  strict?: boolean;
  allowEmpty?: boolean;
  limit?: number;
  registry?: string;
  json?: boolean;
}

/** The runs that diverge at one place, in one way. */
interface Group {
  place: string;
  count: number;
  runs: { id: string; seq: number }[];
  /** That of the first run. */
  example: Divergence;
}

const LISTED_RUNS = 5;

function groupLines({ place, count, runs, example }: Group): string[] {
  const some = runs.map(({ id, seq }) => `${id.slice(0, 8)} step ${seq}`).join(", ");
  const more = count > runs.length ? `, and ${count - runs.length} more` : "";
  return [`${counted(count, "run")} ${place}`, ...differenceLines(example), `  See ${some}${more}.`, ""];
}

/** False if any run diverges on the flow at `path`. */
export async function gate(
  source: RunSource,
  path: string,
  ids: string[],
  options: GateOptions,
): Promise<boolean> {
  const data = await loadDefinition(path, await registryAt(options.registry));
  const flow = data ? flowOf(data.definition, data.registry) : await loadFlow(path);
  const groups = new Map<string, Group>();
  let [replayed, diverged, stranded] = [0, 0, 0];
  for await (const run of chosenRuns(source, ids, filterIn({ ...options, flow: flow.name }))) {
    if (run.flow !== flow.name) throw new UsageError(`Run ${run.id} is of ${run.flow}, not ${flow.name}.`);
    // A fork is an experiment, and repeats its parent's steps.
    if (run.forkedFrom && ids.length === 0) continue;
    // A stored version keeps its own runs, so a definition takes none over.
    const upgraded = data ? undefined : takeover(flow, run, run.journal.at(-1));
    const found = [against(flow, run, run.journal, options.strict), upgraded];
    const divergences = found.filter((it) => typeof it === "object");
    for (const divergence of divergences) {
      const place = placeOf(divergence);
      const key = [place, ...divergence.differences.map(nameOf)].join("\n");
      const group = groups.get(key) ?? { place, count: 0, runs: [], example: divergence };
      groups.set(key, group);
      if (++group.count <= LISTED_RUNS) group.runs.push({ id: run.id, seq: divergence.seq });
    }
    if (divergences.length > 0) diverged += 1;
    if (found.includes("stranded")) stranded += 1;
    if (++replayed === options.limit) break;
  }
  if (replayed === 0 && !options.allowEmpty)
    throw new UsageError(
      `There is no run of ${flow.name} to replay. If that is expected, add --allow-empty.`,
    );

  const places = [...groups.values()].sort((a, b) => b.count - a.count);
  const version = data ? null : flow.version;
  const total = `Replayed ${counted(replayed, "run")} on ${data ? path : `${flow.name} version ${version}`}`;
  if (options.json) printJson({ flow: flow.name, version, replayed, diverged, stranded, places });
  else print([...places.flatMap(groupLines), `${total}: ${diverged || "none"} diverged.`]);
  if (stranded > 0) {
    console.error(
      `This version cannot take over ${counted(stranded, "open run")}. Declare an upgrade, or keep serving the other version too.`,
    );
  }
  return diverged === 0 && !(options.strict && stranded > 0);
}
