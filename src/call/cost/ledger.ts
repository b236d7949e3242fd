import { randomUUID } from "node:crypto";
import type { Run } from "../../runtime/run.ts";
import type { Budget } from "./budget.ts";
import { type Meter, type Prices, priceOf } from "./usage.ts";

/** Books a model's work to the step and state in which it began. `lastSeq` gives the run's last step. */
export function ledger(run: Run, lastSeq: () => number, prices: Prices, budget?: Budget): Meter {
  return () => {
    const place = { runId: run.id, seq: lastSeq(), state: run.view.state, at: run.services.clock.now() };
    const id = randomUUID();
    return (usage) => {
      const { amounts: _, ...counts } = usage;
      const micros = priceOf(usage, prices);
      const row = { id, ...place, ...counts, micros };
      run.services.watcher?.spent(run.flow.name, row);
      run.services.usage.add(row);
      budget?.spend(micros);
    };
  };
}
