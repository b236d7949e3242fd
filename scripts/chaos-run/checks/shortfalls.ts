import type { Facts } from "../facts.ts";
import { FAULT_KINDS } from "../plan.ts";
import { receiptIn } from "../questions.ts";

/** The run did all that was asked, and gave the other checks something to judge. */
export function shortfalls({ plan, calls, faults, acknowledged }: Facts): string[] {
  const receipts = calls.filter(({ heard }) => heard.some(receiptIn)).length;
  const counts: [what: string, happened: number, wanted: number][] = [
    ["answered calls", calls.filter(({ callId }) => callId).length, plan.calls],
    ["acknowledged tool calls", acknowledged.length, 1],
    ["transfers that a caller was told of", receipts, 1],
    ...FAULT_KINDS.map((kind): [string, number, number] => [
      `faults of the kind "${kind}"`,
      faults.filter((it) => it.kind === kind).length,
      plan.faults.filter((it) => it.kind === kind).length,
    ]),
  ];
  return counts
    .filter(([, happened, wanted]) => happened < wanted)
    .map(([what, happened, wanted]) => `There were ${happened} ${what}, and ${wanted} are needed.`);
}
