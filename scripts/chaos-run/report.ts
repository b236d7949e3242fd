import type { Flow } from "../../src/core/flow.ts";
import { lostSteps } from "./checks/acknowledged.ts";
import { leftovers, lostCalls } from "./checks/leftovers.ts";
import { wrongBalances, wrongTransfers } from "./checks/money.ts";
import { wrongReplays } from "./checks/replays.ts";
import { shortfalls } from "./checks/shortfalls.ts";
import type { Facts } from "./facts.ts";
import { type Figures, figuresOf } from "./figures.ts";

const PROBLEMS_SHOWN = 10;

/** Each gives the problems that it finds. */
const CHECKS: Record<string, (facts: Facts, flow: Flow) => string[]> = {
  "No acknowledged step was lost": lostSteps,
  "No transfer was doubled, unasked for or left half done": wrongTransfers,
  "The ledger balances": wrongBalances,
  "Every journal replays to its snapshot": wrongReplays,
  "No call was lost to a node's death": lostCalls,
  "Nothing was left running, and no vendor's rule was broken": leftovers,
  "All the calls and faults took place": shortfalls,
};

export interface Report extends Figures {
  seed: number;
  passed: boolean;
  checks: { name: string; problems: string[] }[];
}

export function reportOn(facts: Facts, flow: Flow): Report {
  const checks = Object.entries(CHECKS).map(([name, check]) => ({ name, problems: check(facts, flow) }));
  const passed = checks.every(({ problems }) => problems.length === 0);
  return { seed: facts.plan.seed, passed, checks, ...figuresOf(facts) };
}

export function formatReport({ seed, checks, calls, faults, transfers, checked, resume }: Report): string {
  const counts = Object.entries({ Calls: calls, Faults: faults, Transfers: transfers, Checked: checked }).map(
    ([title, named]) =>
      title.padEnd(11) +
      Object.entries(named)
        .map(([name, count]) => `${count} ${name}`)
        .join(", "),
  );
  const times = Object.entries(resume).map(
    ([name, it]) =>
      `  ${name.padEnd(9)}${it ? `median ${it.medianMs} ms, p95 ${it.p95Ms} ms, max ${it.maxMs} ms, of ${it.count}` : "none"}`,
  );
  const verdicts = checks.flatMap(({ name, problems }) => [
    `${problems.length === 0 ? "ok    " : "FAILED"} ${name}`,
    ...problems.slice(0, PROBLEMS_SHOWN).map((problem) => `       - ${problem}`),
    ...(problems.length > PROBLEMS_SHOWN ? [`       and ${problems.length - PROBLEMS_SHOWN} more`] : []),
  ]);
  const timesTitle = "Time to resume, from a kill to the agent's first audio on the new stream:";
  return [`Seed       ${seed}`, ...counts, "", timesTitle, ...times, "", ...verdicts].join("\n");
}
