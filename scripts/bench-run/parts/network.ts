import { Bridge, type Site } from "../bridge.ts";
import type { BridgeName } from "../bridges/contract.ts";
import { atMost, type Finding, ms } from "../findings.ts";
import type { TurnKind } from "../load/call.ts";
import { median } from "../statistics.ts";

const ROUND_TRIP_MS = 40;
const CALLS = 10;
const TURNS = 4;
const KINDS: readonly [kind: TurnKind, title: string][] = [
  ["plain", "a plain turn"],
  ["action", "a turn with an action"],
];

async function delaysOf(name: BridgeName, site: Site): Promise<(kind: TurnKind) => number> {
  const turns = KINDS.map(([kind]) => kind);
  await using bridge = await Bridge.start(name, site, { turns, roundTripMs: ROUND_TRIP_MS });
  const samples = await bridge.load.sample(async () => {
    await bridge.raiseTo(CALLS);
    await bridge.finish(TURNS);
  });
  return (kind) => median(samples.turns.filter((it) => it.kind === kind).map((it) => it.addedMs));
}

/** Loopback hides a round trip to the model, which costs a caller more than all of a bridge's own work. */
export async function network(site: Site): Promise<Finding[]> {
  const [ringfence, sdk] = [await delaysOf("ringfence", site), await delaysOf("sdk", site)];
  const trips = (delay: number): number => Math.round(delay / ROUND_TRIP_MS);
  return KINDS.flatMap(([kind, title]) => [
    {
      figure: `Delay added to ${title}, ${ROUND_TRIP_MS} ms from the model`,
      measured: `ringfence ${ms(ringfence(kind))}, sdk ${ms(sdk(kind))}`,
    },
    atMost(`Round trips to the model in ${title}`, trips(ringfence(kind)), trips(sdk(kind)), String),
  ]);
}
