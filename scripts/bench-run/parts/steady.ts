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
}

/** Times are in milliseconds, and memory is in bytes for each call. */
export type SteadyFigures = Record<
  | "cpuPerCallSecond"
  | "speechP50"
  | "speechP99"
  | "noiseP99"
  | "livePerCall"
  | "residentPerCall"
  | "toolP50"
  | "toolP99"
  | "commitP50"
  | "commitP99"
  | "plainTurn"
  | "actionTurn"
  | "turnsTaken",
  number
>;

/** The greetings end, every call takes a turn, and the compiler settles. */
export const WARM_MS = 6 * CYCLE_MS;

/** One bridge under the standard load, in a new process. */
export async function steady(name: BridgeName, site: Site, options: SteadyOptions): Promise<SteadyFigures> {
  const { calls, seconds, deltaMs } = options;
  await using bridge = await Bridge.start(name, site, { deltaMs });
  const idle = await bridge.usage("collect");
  await bridge.raiseTo(calls);
  await sleep(WARM_MS);
  const { result, commits } = await withBareCommits(site.databaseUrl, async () => {
    const [before, began] = [await bridge.usage(), performance.now()];
    const samples = await bridge.load.sample(seconds * 1000);
    const cpuMs = (await bridge.usage()).cpuMs - before.cpuMs;
    return { ...samples, cpuPerSecond: (1000 * cpuMs) / (performance.now() - began) };
  });
  const loaded = await bridge.usage("collect");
  await bridge.load.finish();

  const { speech, noise, tools, turns, cpuPerSecond } = result;
  const added = (kind: TurnKind): number =>
    median(turns.filter((it) => it.kind === kind).map((it) => it.addedMs));
  return {
    cpuPerCallSecond: cpuPerSecond / calls,
    speechP50: median(speech),
    speechP99: percentile(speech, 0.99),
    noiseP99: percentile(noise, 0.99),
    livePerCall: (loaded.liveBytes - idle.liveBytes) / calls,
    residentPerCall: (loaded.residentBytes - idle.residentBytes) / calls,
    toolP50: median(tools),
    toolP99: percentile(tools, 0.99),
    commitP50: median(commits),
    commitP99: percentile(commits, 0.99),
    plainTurn: added("plain"),
    actionTurn: added("action"),
    turnsTaken: turns.length / ((calls * seconds * 1000) / CYCLE_MS),
  };
}
