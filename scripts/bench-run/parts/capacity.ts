import { setTimeout as sleep } from "node:timers/promises";
import { Bridge, type Site } from "../bridge.ts";
import type { BridgeName } from "../bridges/contract.ts";
import { atLeast, type Finding, ms, times } from "../findings.ts";
import { CYCLE_MS } from "../load/sound.ts";
import { median, percentile } from "../statistics.ts";
import { type SteadyOptions, WARM_MS } from "./steady.ts";

const LIMIT_MS = 20;
const STEP = 1.2;
const MAX_CALLS = 4_000;
/** A count is held if the median of these windows is under the limit. */
const WINDOWS = 3;

function firstCount(calls: number): number {
  return Math.ceil(calls * 0.7);
}

/** Adds calls until speech is late. A bridge that falls so far behind that turns are skipped has failed too. */
async function capacityOf(
  name: BridgeName,
  site: Site,
  { calls, deltaMs, noisy }: SteadyOptions,
): Promise<number> {
  await using bridge = await Bridge.start(name, site, { deltaMs, noisy });
  bridge.keepApart(site);
  let held = 0;
  // One count may fail for a stall of the machine.
  let failedLast = false;
  const first = firstCount(calls);
  for (let count = first; count <= MAX_CALLS; count = Math.ceil(count * STEP)) {
    await bridge.raiseTo(count);
    await sleep(count === first ? WARM_MS : CYCLE_MS);
    const late: number[] = [];
    let turns = 0;
    while (late.length < WINDOWS) {
      const samples = await bridge.load.sample(CYCLE_MS);
      late.push(percentile(samples.speech, 0.99));
      turns += samples.turns.length;
    }
    site.progress(`${name}, ${count} calls: p99 ${late.map(ms).join(", ")}.`);
    const holds = median(late) < LIMIT_MS && turns >= 0.9 * WINDOWS * count;
    // Only a bridge that is overloaded is excused a fault, and no later count can then be judged.
    if (holds) bridge.requireNoTrouble();
    else if (bridge.trouble) {
      site.progress(`${name} stops at ${count} calls. ${bridge.trouble}`);
      break;
    }
    if (!holds && failedLast) break;
    failedLast = !holds;
    if (holds) held = count;
  }
  return held;
}

export async function capacity(site: Site, options: SteadyOptions): Promise<Finding[]> {
  const [ringfence, sdk] = [
    await capacityOf("ringfence", site, options),
    await capacityOf("sdk", site, options),
  ];
  if (sdk === 0)
    throw new Error(
      `The SDK bridge cannot hold ${firstCount(options.calls)} calls here. Start from fewer, with --calls.`,
    );
  return [
    { figure: `Calls held with p99 under ${LIMIT_MS} ms`, measured: `ringfence ${ringfence}, sdk ${sdk}` },
    atLeast("Calls held, over the SDK bridge's", ringfence / sdk, 1.5, times),
  ];
}
