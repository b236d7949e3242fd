import { messageOf } from "../core/errors.ts";
import { type Replay, replay } from "../core/replay.ts";
import { leavesOf } from "../core/snapshot.ts";
import type { RunRecord, RunSource } from "../store/run-source.ts";
import { apiSource, type Source } from "./api-source.ts";
import { openReader, openRunsBackend } from "./backend.ts";
import { chosenRun, refuseBoth } from "./chosen-runs.ts";
import { differenceLines, placeOf } from "./divergence-words.ts";
import { fileSource } from "./export-file.ts";
import { flowsOfRun } from "./flows-of-run.ts";
import { type GateOptions, gate } from "./gate.ts";
import { registryAt } from "./load-registry.ts";
import { counted, print, printJson, table } from "./print.ts";
import { openWork } from "./timeline.ts";
import { standing } from "./unpark-run.ts";
import { UsageError } from "./usage-error.ts";

interface ReplayOptions extends GateOptions {
  flow?: string[];
  to?: number;
  fork?: boolean;
  effects?: boolean;
  from?: string;
  against?: string;
}

interface Replayed {
  run: RunRecord;
  result: Replay;
  /** That of the flow which took the last step. Empty for a stored one that needed no file. */
  path: string;
}

const FOR_ONE_RUN = ["flow", "to", "fork", "effects"];
const FOR_THE_GATE = ["strict", "allowEmpty", "limit", "status", "number", "identity", "since", "until"];

function checkFlags(ids: string[], options: ReplayOptions): void {
  const stray = (options.against ? FOR_ONE_RUN : FOR_THE_GATE).find((name) => name in options);
  const flag = `--${stray?.replace("Empty", "-empty")}`;
  if (stray) throw new UsageError(`${flag} ${options.against ? "does not go with" : "needs"} --against.`);
  if (!options.against && ids.length !== 1)
    throw new UsageError("Give one run's id, or --against FLOW to replay many. See: ringfence runs");
  if (options.effects && !options.fork)
    throw new UsageError("--effects needs --fork. A replay runs no effect.");
  if (options.fork && options.from)
    throw new UsageError("--fork needs the run in the database, not --from a file.");
  refuseBoth(ids, { ...options, flow: undefined });
}

async function replayOne(
  source: Partial<Source> & RunSource,
  id: string,
  options: ReplayOptions,
): Promise<Replayed> {
  const { to } = options;
  const run = await chosenRun(source, id);
  if (to && to > run.seq) throw new UsageError(`The run has only ${counted(run.seq, "step")}.`);
  const paths = await flowsOfRun(run, source, options);
  const result = replay([...paths.keys()], run, run.journal, { to, stored: run });
  const [, path = ""] = [...paths].find(([{ version }]) => version === result.version) ?? [];
  if (result.snapshot || result.divergence) return { run, result, path };
  throw new UsageError(
    `Step ${result.seq} was taken by ${run.flow} version ${result.version}. Give that version as --flow PATH, or try the run on another with --against FLOW.`,
  );
}

function reportLines({ run, result }: Replayed): string[] {
  const { snapshot, seq, checked, unhashed, skipped, divergence } = result;
  const notes = skipped.map(
    ({ from, to, version }) =>
      `Steps ${from} to ${to} were skipped. To check them, add version ${version} as --flow PATH.`,
  );
  if (unhashed > 0) {
    const how = `by their states${seq === run.seq ? ", actions' verdicts and the last snapshot" : " and actions' verdicts"}`;
    notes.push(
      `${counted(unhashed, "step")} of an earlier release had no hash, and were checked less strictly: ${how}.`,
    );
  }
  if (divergence || !snapshot) {
    const found = divergence
      ? [
          `Run ${run.id} diverges at step ${divergence.seq}, ${placeOf(divergence)}.`,
          ...differenceLines(divergence),
        ]
      : [];
    return [...found, `${counted(checked, "step")} before it came out the same.`, ...notes];
  }
  return [
    `Run ${run.id} replays: ${checked} of ${counted(run.seq, "step")} checked, and no effect run.`,
    ...notes,
    "",
    ...table([
      [`Step ${seq}`, `${snapshot.status}, in ${leavesOf(snapshot.value).join(",")}`],
      ["Context", JSON.stringify(snapshot.context)],
      ...openWork(snapshot),
    ]),
  ];
}

async function forkRun(id: string, options: ReplayOptions): Promise<boolean> {
  const { effects = false, json } = options;
  await using backend = await openRunsBackend();
  const replayed = await replayOne(apiSource(backend.api), id, options);
  const { run, result, path } = replayed;
  if (result.divergence) return report(replayed, options);
  if (effects && !result.snapshot?.recorded)
    console.error(
      "Warning: this fork's effects are real. They have new idempotency keys, so a write that the first run made will be made again.",
    );
  await backend.serve(path || undefined, await registryAt(options.registry));
  const fork = standing.parse(await backend.api(`/runs/${run.id}/fork`, { to: result.seq, effects }));
  if (json) return report(replayed, options, fork);
  print([
    ...reportLines(replayed),
    "",
    `Forked as ${fork.id}, with effects ${effects ? "on" : "off"}. It is ${fork.status}, in ${fork.state}.`,
  ]);
  const flow = (path || run.flow) + (options.registry ? ` --registry ${options.registry}` : "");
  if (fork.status === "active" && result.snapshot?.caller === "present")
    print([`To carry it on within the hour: ringfence call ${flow} --run ${fork.id}`]);
  return true;
}

function report(replayed: Replayed, { json }: ReplayOptions, fork?: object): boolean {
  if (json) printJson({ runId: replayed.run.id, ...replayed.result, fork });
  else print(reportLines(replayed));
  return !replayed.result.divergence;
}

/** False if a run diverges. */
export async function replayCommand(ids: string[], options: ReplayOptions): Promise<boolean> {
  checkFlags(ids, options);
  const [id = ""] = ids;
  await using parts = new AsyncDisposableStack();
  try {
    if (options.fork) return await forkRun(id, options);
    const source = options.from ? fileSource(options.from) : parts.use(await openReader());
    if (options.against) return await gate(source, options.against, ids, options);
    return report(await replayOne(source, id, options), options);
  } catch (error) {
    // Exit status 1 must mean a divergence, and never a server that did not answer.
    throw new UsageError(messageOf(error));
  }
}
