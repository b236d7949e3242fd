import { randomUUID } from "node:crypto";
import { usageWriter } from "../../runtime/backlog.ts";
import type { Run } from "../../runtime/run.ts";
import type { Budget } from "./budget.ts";
import { type Meter, type Prices, priceOf } from "./usage.ts";

/** Books a model's work to the step and state in which it began. `lastSeq` gives the run's last step. */
export function ledger(run: Run, lastSeq: () => number, prices: Prices, budget?: Budget): Meter {
  const write = usageWriter(run);
  return () => {
    const place = { runId: run.id, seq: lastSeq(), state: run.view.state, at: run.services.clock.now() };
    const id = randomUUID();
    return (usage) => {
      const micros = priceOf(usage, prices);
      void write({ id, ...place, ...usage, micros });
      budget?.spend(micros);
    };
  };
}
