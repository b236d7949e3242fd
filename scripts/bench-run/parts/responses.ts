import { Bridge, type Site } from "../bridge.ts";
import { atMost, type Finding } from "../findings.ts";
import type { TurnKind } from "../load/call.ts";

const CALLS = 5;
const SCRIPT: readonly [kind: TurnKind, title: string, limit: number][] = [
  ["plain", "a plain answer", 1],
  ["action", "an action", 2],
  ["say", "an action and `say`", 1],
  ["keypad", "a keypad entry", 1],
];

/** How many responses the model makes between the caller's last word and the first audio. */
export async function responses(site: Site, speed = 1): Promise<Finding[]> {
  await using bridge = await Bridge.start("ringfence", site, { turns: SCRIPT.map(([kind]) => kind), speed });
  const { turns } = await bridge.load.sample(async () => {
    await bridge.raiseTo(CALLS);
    await bridge.finish(SCRIPT.length);
  });
  return SCRIPT.map(([kind, title, limit]) => {
    const counts = turns.filter((turn) => turn.kind === kind).map((turn) => turn.responses);
    return atMost(
      `Model responses for ${title}`,
      counts.length > 0 ? Math.max(...counts) : Number.NaN,
      limit,
      String,
    );
  });
}
