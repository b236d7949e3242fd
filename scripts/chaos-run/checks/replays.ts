import type { Flow } from "../../../src/core/flow.ts";
import type { Facts } from "../facts.ts";
export function wrongReplays(_facts: Facts, _flow: Flow): string[] {
  return ["replay is not wired"];
}
