import { setTimeout as sleep } from "node:timers/promises";
import { withBareCommits } from "../bare-commits.ts";
import { Bridge, type Site } from "../bridge.ts";
import type { BridgeName } from "../bridges/contract.ts";
import type { TurnKind } from "../load/call.ts";
import { CYCLE_MS } from "../load/sound.ts";
import { median, percentile } from "../statistics.ts";

export interface SteadyOptions {
  calls: number;
  seconds: number;
  deltaMs: number;
  noisy?: boolean;
  commits?: boolean;
}

/** Times are in milliseconds, and memory is in bytes. */
export type SteadyFigures = Record<
  | "cpuPerCallSecond"
  | "idleCpuPerSecond"
  | "speechP50"
  | "speechP99"
  | "noiseP99"
  | "livePerCall"
  | "residentPerCall"
  | "idleResident"
  | "toolP50"
  | "toolP99"
  | "commitP50"
  | "commitP99"
  | "stepCommitP50"
  | "plainTurn"
  | "actionTurn",
  number
>;

/** The greetings end, every call takes a turn, and the compiler settles. */
export const WARM_MS = 5 * CYCLE_MS;

/** A bridge that falls behind is given fewer turns, and would look the leaner for it. */
function requireTurns(name: BridgeName, taken: number, callMs: number): void {
  const due = Math.floor(callMs / CYCLE_MS);
  if (taken < Math.floor(0.9 * due))
    throw new Error(`The ${name} bridge fell behind, and took ${taken} of ${due} turns.`);
}

async function cpuDuring<T>(
  bridge: Bridge,
  work: () => Promise<T>,
): Promise<{ result: T; cpuPerSecond: number; stepCommitMs: number | undefined }> {
  const [before, began] = [await bridge.usage(), performance.now()];
  const result = await work();
  const { cpuMs, stepCommitMs } = await bridge.usage();
  return {
    result,
    stepCommitMs,
    cpuPerSecond: (1000 * (cpuMs - before.cpuMs)) / (performance.now() - began),
  };
}

/** One bridge under the standard load, in a new process. */
export async function steady(name: BridgeName, site: Site, options: SteadyOptions): Promise<SteadyFigures> {
  const { calls, seconds, deltaMs, noisy } = options;
  await using bridge = await Bridge.start(name, site, { deltaMs, noisy, commits: options.commits });
  bridge.keepApart(site);
  const idle = await bridge.usage("collect");
  await sleep(CYCLE_MS / 2);
  const idleCpuPerSecond = (await cpuDuring(bridge, () => sleep(CYCLE_MS / 2))).cpuPerSecond;
  await bridge.raiseTo(calls);
  await sleep(WARM_MS);
  const { result, commits } = await withBareCommits(site, () =>
    cpuDuring(bridge, () => bridge.load.sample(seconds * 1000)),
  );
  const loaded = await bridge.usage("collect");
  await bridge.finish();

  const {
    cpuPerSecond,
    stepCommitMs = Number.NaN,
    result: { speech, noise, tools, turns },
  } = result;
  requireTurns(name, turns.length, calls * seconds * 1000);
  const added = (kind: TurnKind): number =>
    median(turns.filter((it) => it.kind === kind).map((it) => it.addedMs));
  return {
    cpuPerCallSecond: cpuPerSecond / calls,
    idleCpuPerSecond,
    speechP50: median(speech),
    speechP99: percentile(speech, 0.99),
    noiseP99: percentile(noise, 0.99),
    livePerCall: (loaded.liveBytes - idle.liveBytes) / calls,
    residentPerCall: (loaded.residentBytes - idle.residentBytes) / calls,
    idleResident: idle.residentBytes,
    toolP50: median(tools),
    toolP99: percentile(tools, 0.99),
    commitP50: median(commits),
    commitP99: percentile(commits, 0.99),
    stepCommitP50: stepCommitMs,
    plainTurn: added("plain"),
    actionTurn: added("action"),
  };
}
