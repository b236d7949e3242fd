import type { Site } from "../bridge.ts";
import { BRIDGES, type BridgeName } from "../bridges/contract.ts";
import { atMost, type Finding, kb, ms, times } from "../findings.ts";
import { medians } from "../statistics.ts";
import { type SteadyFigures, type SteadyOptions, steady } from "./steady.ts";

export const MEGABYTE = 1024 * 1024;

/** `committing`: the SDK's bridge again, with one bare commit in each action. */
type Figures = Record<BridgeName | "committing", SteadyFigures>;

function sideBySide(figures: Figures): Finding[] {
  const row = (figure: string, name: keyof SteadyFigures, show: (value: number) => string = ms): Finding => ({
    figure,
    measured: BRIDGES.map((bridge) => `${bridge} ${show(figures[bridge][name])}`).join(", "),
  });
  return [
    row("CPU for a call-second, without Postgres", "cpuPerCallSecond"),
    row("Delay added to speech, p50", "speechP50"),
    row("Delay added to speech, p99", "speechP99"),
    row("Delay added to line noise, p99", "noiseP99"),
    row("Heap and buffers for a call", "livePerCall", kb),
    row("Resident memory for a call", "residentPerCall", kb),
    row("Resident memory with no call", "idleResident", (bytes) => `${Math.round(bytes / MEGABYTE)} MB`),
    row("Tool call to result, p50", "toolP50"),
    row("Tool call to result, p99", "toolP99"),
    row("A bare commit beside it, p50", "commitP50"),
    row("A bare commit beside it, p99", "commitP99"),
    { figure: "A step's own commit, p50", measured: `ringfence ${ms(figures.ringfence.stepCommitP50)}` },
    row("Delay added to a plain turn", "plainTurn"),
    row("Delay added to a turn with an action", "actionTurn"),
    {
      figure: "The same, for the SDK bridge with a bare commit in its tool",
      measured: ms(figures.committing.actionTurn),
    },
    {
      figure: "The SDK bridge's, and a bare commit timed apart from it",
      measured: ms(figures.sdk.actionTurn + figures.ringfence.commitP50),
    },
  ];
}

function targets({ ringfence, sdk, relay, committing }: Figures): Finding[] {
  const commit = ringfence.commitP50;
  return [
    atMost("CPU, over the SDK bridge's", ringfence.cpuPerCallSecond / sdk.cpuPerCallSecond, 0.6, times),
    atMost("CPU, over the relay's", ringfence.cpuPerCallSecond / relay.cpuPerCallSecond, 1.15, times),
    atMost("Delay added to speech, p50", ringfence.speechP50, sdk.speechP50, ms),
    atMost("Delay added to speech, p99", ringfence.speechP99, sdk.speechP99, ms),
    atMost("Resident memory for a call", ringfence.residentPerCall, MEGABYTE, kb),
    atMost("Tool call to result, p99, over a median bare commit", ringfence.toolP99 / commit, 10, times),
    atMost("Delay added to a plain turn", ringfence.plainTurn, sdk.plainTurn + commit, ms),
    atMost("Delay added to a turn with an action", ringfence.actionTurn, committing.actionTurn, ms),
  ];
}

/** The three bridges in turn, for several rounds, so that a slow minute on the machine falls on all. */
export async function compare(site: Site, options: SteadyOptions & { rounds: number }): Promise<Finding[]> {
  const rounds: Record<keyof Figures, SteadyFigures[]> = {
    ringfence: [],
    sdk: [],
    relay: [],
    committing: [],
  };
  for (let round = 1; round <= options.rounds; round++) {
    for (const name of ["committing", ...BRIDGES] as const) {
      const commits = name === "committing";
      const figures = await steady(commits ? "sdk" : name, site, { ...options, commits });
      rounds[name].push(figures);
      site.progress(
        `Round ${round}, ${name}: ${ms(figures.cpuPerCallSecond)} of CPU for a call-second, and ${ms(figures.actionTurn)} for an action's turn.`,
      );
    }
  }
  const figures = {
    ringfence: medians(rounds.ringfence),
    sdk: medians(rounds.sdk),
    relay: medians(rounds.relay),
    committing: medians(rounds.committing),
  };
  return [...sideBySide(figures), ...targets(figures)];
}
