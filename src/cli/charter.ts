import { join } from "node:path";
import { describeRegistry } from "../agents/charter/describe-registry.ts";
import { lendPress } from "../agents/charter/press.ts";
import type { Approval } from "../core/approval.ts";
import { readInputs } from "../core/no-call.ts";
import { stateName } from "../core/snapshot.ts";
import { endingOf } from "../core/stop.ts";
import { heading } from "../data/flow-shape.ts";
import { systemClock } from "../host/clock.ts";
import { CODE_ROOT } from "../host/package-files.ts";
import { claimRun, type Followed } from "../runtime/follow-run.ts";
import { usageOfFamily } from "../store/family-rows.ts";
import { costOf } from "../store/usage-totals.ts";
import { operatorToken } from "./approvals.ts";
import { readProcedure } from "./charter-document.ts";
import { followCharter } from "./charter-follow.ts";
import { refuseOut, saveDraft } from "./charter-out.ts";
import { openPress } from "./charter-press.ts";
import { loadEnvironment } from "./environment.ts";
import { loadFlow, registryBeside } from "./load-flow.ts";
import { registryAt } from "./load-registry.ts";
import { costWords, Progress } from "./progress.ts";
import { startRunServer } from "./run-server.ts";
import { stopSignal } from "./serve.ts";
import { UsageError } from "./usage-error.ts";

export interface CharterOptions {
  registry?: string;
  name?: string;
  rounds: number;
  out?: string;
  wait?: boolean;
  new?: boolean;
  flow?: string;
}

const FAILED = 1;
const UNDECIDED = 3;
const INTERRUPTED = 130;

function howToDecide(id: string, { digest, permission }: Approval, { flow }: CharterOptions): string[] {
  const request = `${id} --digest ${digest.slice(0, 12)}${flow ? " --flow PATH" : ""}`;
  return [
    "Nothing is published until an operator approves, and this command is given again.",
    `To get a token:  export OPERATOR_TOKEN=$(ringfence operators add NAME --can ${permission})`,
    `To approve:      ringfence approve ${request}`,
    `To send it back: ringfence deny ${request} --note "What to change"`,
    "To decide in the console, give this command again with --wait.",
  ];
}

/** The last lines, and the exit code. */
function outcomeOf({ why, run }: Followed, options: CharterOptions): [string, string[], number] {
  const { id, flow, snapshot } = run;
  const ending = endingOf(snapshot);
  if (ending?.status === "failed") return ["failed", ending.error.split("\n"), FAILED];
  if (ending) {
    const { name, version, approvedBy } = Object(ending.output);
    return ["done", [`Published ${name} version ${version}, as ${approvedBy} approved it.`], 0];
  }
  if (why === "parked") return [why, [`The cause is in: ringfence runs show ${id}`], FAILED];
  if (why === "idle") return ["failed", [`${stateName(flow, snapshot)} does not take TAKE_UP.`], FAILED];
  if (snapshot.approval) return ["waits", howToDecide(id, snapshot.approval, options), UNDECIDED];
  return ["paused", ["To go on, give the same command."], INTERRUPTED];
}

/** Gives the exit code, which is 0 only once the flow is published. */
export async function charter(document: string, options: CharterOptions): Promise<number> {
  const { name, rounds, out, wait = false } = options;
  const environment = loadEnvironment();
  const [misnamed] = heading.shape.name.optional().safeParse(name).error?.issues ?? [];
  if (misnamed) throw new UsageError(`--name ${misnamed.message}, and at most 63 of them.`);
  const procedure = await readProcedure(document);
  const token = process.stdin.isTTY && process.stdout.isTTY ? operatorToken() : undefined;
  const registry = (await registryAt(options.registry ?? registryBeside(document))) ?? {};
  const flow = await loadFlow(options.flow ?? join(CODE_ROOT, "machines", "charter"));
  if (flow.calls || !flow.actions.has("TAKE_UP"))
    throw new UsageError(`--flow ${options.flow} is not a copy of the charter flow.`);
  const given = { procedure, registry: describeRegistry(registry), rounds, ...(name && { name }) };
  const input = readInputs(flow, given, systemClock.now());

  await using server = await startRunServer(flow, environment, false);
  const { runtime } = server;
  const { store, db, node } = runtime.services;
  using press = openPress(runtime, registry);
  lendPress(flow, press);
  const earlier = options.new ? undefined : await store.unfinished(flow.name, input);
  if (out) refuseOut(out, earlier ? await store.journal(earlier.id) : []);
  const taken = name && !earlier && (await press.whyTaken(name));
  if (taken) throw new UsageError(taken);

  const progress = new Progress(console.log);
  const interruption = new AbortController();
  void stopSignal().then(() => {
    interruption.abort();
    runtime.brake.steps = 0;
    progress.row("pausing", "Press Ctrl-C again not to wait.");
    void stopSignal().then(() => process.exit(INTERRUPTED));
  });
  const launched = earlier ? undefined : await runtime.launch(flow, input, true);
  const id = earlier?.id ?? (launched?.run.id as string);
  launched?.release();
  if (earlier) await claimRun(runtime, id);
  progress.row(earlier ? "resumed" : "run", earlier ? `${id}, in ${earlier.state}` : id);
  progress.row("registry", registry.file ?? "none, so the flow can use no effect or look-up");
  try {
    const following = { server, progress, resumed: !launched, wait, token, interrupted: interruption.signal };
    const followed = await followCharter(id, following);
    const [label, lines, code] = outcomeOf(followed, options);
    const { definition } = followed.run.snapshot.context;
    progress.row("cost", costWords(costOf(await usageOfFamily(db, id))));
    for (const [at, line] of lines.entries()) progress.row(at === 0 ? label : "", line);
    if (definition && (out || code === FAILED))
      progress.row("saved", await saveDraft(String(definition), out, id, await store.journal(id)));
    return code;
  } finally {
    await store.handOver(id, node, null).catch(() => {});
  }
}
