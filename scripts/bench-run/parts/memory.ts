import { setTimeout as sleep } from "node:timers/promises";
import { holdsWithin } from "../../chaos-run/wait.ts";
import { Bridge, type Site } from "../bridge.ts";
import { atMost, type Finding, kb, ms } from "../findings.ts";
import { MEGABYTE } from "./compare.ts";
import { type SteadyOptions, steady } from "./steady.ts";

/** Growth of up to a tenth of what a call may have counts as flat. */
const FLAT_BYTES = MEGABYTE / 10;
const LONG = { calls: 10, speed: 15, from: 150, to: 450, waitMs: 10 * 60_000 };
const MANY = { atOnce: 20, speed: 8, from: 200, to: 2_000, leftBytes: 1024 };
/** For the last steps of the calls that have ended to be stored. */
const SETTLE_MS = 1_000;

async function longCalls(site: Site): Promise<Finding> {
  const { calls, speed, from, to, waitMs } = LONG;
  await using bridge = await Bridge.start("ringfence", site, { speed });
  const liveAfter = async (turns: number): Promise<number> => {
    const taken = (): boolean => bridge.load.calls.every(({ turnsTaken }) => turnsTaken >= turns);
    const reached = await holdsWithin(waitMs, () => taken() || bridge.load.trouble !== undefined);
    bridge.requireNoTrouble();
    if (!reached) throw new Error(`A long call did not reach ${turns} turns.`);
    return (await bridge.usage("collect")).liveBytes;
  };
  await bridge.raiseTo(calls);
  const before = await liveAfter(from);
  const growth = ((await liveAfter(to)) - before) / calls;
  await bridge.finish();
  return atMost(`A call's growth from turn ${from} to ${to}`, growth, FLAT_BYTES, kb);
}

async function manyCalls(site: Site): Promise<Finding> {
  const { atOnce, speed, from, to, leftBytes } = MANY;
  await using bridge = await Bridge.start("ringfence", site, { speed });
  let made = 0;
  const liveAfter = async (count: number): Promise<number> => {
    for (; made < count; made += atOnce) {
      await bridge.raiseTo(atOnce);
      await bridge.finish(1);
    }
    await sleep(SETTLE_MS);
    return (await bridge.usage("collect")).liveBytes;
  };
  const before = await liveAfter(from);
  const left = ((await liveAfter(to)) - before) / (to - from);
  return atMost(
    `Left behind by each call, from call ${from} to ${to.toLocaleString("en-US")}`,
    left,
    leftBytes,
    (bytes) => `${Math.round(bytes).toLocaleString("en-US")} bytes`,
  );
}

async function onDefaults(site: Site, options: SteadyOptions): Promise<Finding> {
  const { residentPerCall, cpuPerCallSecond } = await steady(
    "ringfence",
    { ...site, defaultHeap: true },
    options,
  );
  return {
    figure: "Resident memory and CPU for a call, on Node's default heap",
    measured: `${kb(residentPerCall)}, ${ms(cpuPerCallSecond)}`,
  };
}

/** Growth is that of the heap and buffers after a full collection, with every clock hurried. */
export async function memory(site: Site, options: SteadyOptions): Promise<Finding[]> {
  const level = { ...site, keepCode: true };
  return [await longCalls(level), await manyCalls(level), await onDefaults(site, options)];
}
