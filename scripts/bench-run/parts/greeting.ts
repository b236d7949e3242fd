import { systemClock } from "../../../src/host/clock.ts";
import { withDeadline } from "../../../src/host/deadline.ts";
import { Bridge, type Site } from "../bridge.ts";
import type { BridgeName } from "../bridges/contract.ts";
import { atMost, type Finding, ms } from "../findings.ts";
import { median } from "../statistics.ts";

/** How long the carrier takes to open its stream, and the model to accept a connection. */
const OPENING_MS = 300;
const CALLS = 9;
const WAIT_MS = 10_000;

async function greetingOf(name: BridgeName, site: Site): Promise<number> {
  await using bridge = await Bridge.start(name, site, { openingMs: OPENING_MS });
  const waits: number[] = [];
  while (waits.length < CALLS) {
    const began = performance.now();
    const { greeted } = await bridge.load.place(bridge.url);
    waits.push((await withDeadline(systemClock, WAIT_MS, "The greeting", greeted.promise)) - began);
  }
  await bridge.finish();
  return median(waits);
}

/** From the carrier's webhook to the greeting's first audio. */
export async function greeting(site: Site): Promise<Finding[]> {
  const [ringfence, sdk] = [await greetingOf("ringfence", site), await greetingOf("sdk", site)];
  return [
    atMost(
      `Webhook to greeting, with ${OPENING_MS} ms to open each socket, against the SDK bridge`,
      ringfence,
      sdk,
      ms,
    ),
  ];
}
