import type { Cost } from "../api/cost.ts";
import type { Flow } from "../core/flow.ts";
import type { JsonObject } from "../core/json.ts";
import { readInputs } from "../core/no-call.ts";
import { stateName } from "../core/snapshot.ts";
import { endingOf } from "../core/stop.ts";
import { viewOf } from "../core/view.ts";
import { systemClock } from "../host/clock.ts";
import { stopRun } from "../runtime/children.ts";
import { claimRun, type Followed, followRun, GRACE_MS } from "../runtime/follow-run.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { usageOfFamily } from "../store/family-rows.ts";
import { findRuns } from "../store/run-search.ts";
import { costOf } from "../store/usage-totals.ts";
import { loadEnvironment } from "./environment.ts";
import { loadFlow } from "./load-flow.ts";
import { registryAt } from "./load-registry.ts";
import { printJson } from "./print.ts";
import { printable } from "./printable.ts";
import { costWords, Progress } from "./progress.ts";
import { startRunServer } from "./run-server.ts";
import { stopSignal } from "./serve.ts";
import { UsageError } from "./usage-error.ts";

export interface RunOptions {
  input?: Record<string, string>;
  resume?: string;
  new?: boolean;
  stop?: string;
  steps?: number;
  registry?: string;
  json?: boolean;
}

const INTERRUPTED = 130;

/** A list or a record may be written as JSON. */
function givenIn({ inputs }: Flow, texts: Record<string, string> = {}): JsonObject {
  const entries = Object.entries(texts).map(([name, text]) => {
    const { item, fields } = (Object.hasOwn(inputs, name) && inputs[name]) || {};
    if (!(item ?? fields) || !/^\s*[[{]/.test(text)) return [name, text];
    try {
      return [name, JSON.parse(text)];
    } catch {
      throw new UsageError(`--input ${name} starts like JSON, and is not. Put it in quotes for the shell.`);
    }
  });
  return Object.fromEntries(entries);
}

async function runNamed({ services: { db } }: Runtime, flow: Flow, prefix: string): Promise<string> {
  const { runs } = await findRuns(db, { flow: flow.name, prefix }, { limit: 2 });
  if (runs[0] && runs.length === 1) return runs[0].id;
  throw new UsageError(
    `${runs[0] ? "More than one" : "No"} run of ${flow.name} starts with ${prefix}. See: ringfence runs --flow ${flow.name}`,
  );
}

function errorOf({ why, run }: Followed, parkedBy: string | undefined): string | undefined {
  const ending = endingOf(run.snapshot);
  if (why === "parked")
    return `Run ${run.id} is parked. ${parkedBy} Mend that, and then: ringfence runs retry ${run.id}`;
  if (why !== "idle") return ending?.status === "failed" ? ending.error : undefined;
  const actions = viewOf(run.flow, run.snapshot).actions.map(({ name }) => name);
  return `${stateName(run.flow, run.snapshot)} waits for ${actions.join(" or ")}, and no effect is running that could send one.`;
}

async function summaryOf(runtime: Runtime, id: string, followed: Followed) {
  const { store, db } = runtime.services;
  const { why, run } = followed;
  const journal = why === "parked" ? await store.journal(run.id) : [];
  const [parkedBy] = journal
    .flatMap(({ verdict }) => (!verdict.accepted && verdict.reason !== "late" ? verdict.hint : []))
    .slice(-1);
  const error = errorOf(followed, parkedBy);
  const ending = endingOf(run.snapshot);
  const cost: Cost = costOf(await usageOfFamily(db, id));
  return {
    runId: id,
    status: why === "parked" ? why : why === "halted" ? "paused" : error === undefined ? "done" : "failed",
    state: (await store.load(id))?.state,
    ...(ending?.status === "done" && {
      output: run.flow.definition.output ? ending.output : run.snapshot.context,
    }),
    ...(error !== undefined && { error }),
    cost,
  };
}

/** Runs a flow with no call until it ends or is paused, and gives the exit code. */
export async function runFlow(flowName: string, options: RunOptions): Promise<number> {
  const environment = loadEnvironment();
  const flow = await loadFlow(flowName, await registryAt(options.registry));
  if (flow.calls)
    throw new UsageError(
      `${flow.name} needs a caller, as it lacks calls: false. Try it with: ringfence call`,
    );
  const named = options.resume ?? options.stop;
  const given = givenIn(flow, options.input);
  const input = named ? {} : readInputs(flow, given, systemClock.now());

  await using server = await startRunServer(flow, environment, options.stop !== undefined);
  const { runtime } = server;
  const { store, node } = runtime.services;
  const progress = new Progress(options.json ? console.error : console.log, server.howToDecide);
  let interrupted = false;
  void stopSignal().then(() => {
    interrupted = true;
    runtime.brake.steps = 0;
    progress.row(
      "pausing",
      `Open effects have ${GRACE_MS / 1_000} s to end. Press Ctrl-C again not to wait.`,
    );
    void stopSignal().then(() => process.exit(INTERRUPTED));
  });
  runtime.brake.steps = options.steps ?? runtime.brake.steps;

  const earlier = named
    ? await runNamed(runtime, flow, named)
    : options.new
      ? undefined
      : (await store.unfinished(flow.name, input))?.id;
  const launched = earlier ? undefined : await runtime.launch(flow, given, true);
  const id = earlier ?? (launched?.run.id as string);
  launched?.release();
  if (earlier) await claimRun(runtime, id);
  try {
    if (options.stop)
      await runtime.use(id, (run) => stopRun(run, "operator", "ringfence run --stop ended it."));
    else if (earlier) {
      const hint = named ? "" : ". It has the same inputs, and is unfinished. For another, add --new";
      progress.row("resumed", `${id}, in ${(await store.load(id))?.state}${hint}`);
    } else progress.row("run", id);

    const summary = await summaryOf(
      runtime,
      id,
      await followRun(server, id, progress, earlier !== undefined),
    );
    const { status, output, error, cost } = summary;
    if (options.json) printJson(summary);
    else {
      progress.row("cost", costWords(cost));
      if (status === "paused")
        progress.row("paused", `To go on, give the same command, or add --resume ${id}`);
      if (error !== undefined) progress.row(options.stop && status === "failed" ? "ended" : status, error);
      for (const line of JSON.stringify(output, null, 2)?.split("\n") ?? []) console.log(printable(line));
    }
    if (status === "paused") return interrupted ? INTERRUPTED : 0;
    return status === "done" || (options.stop && status === "failed") ? 0 : 1;
  } finally {
    await store.handOver(id, node, null).catch(() => {});
  }
}
