import type { ModelAccount } from "../core/text-model.ts";
import type { Run } from "./run.ts";

// Kept beside the account and not in it, so that a flow's own code is never handed a run.
const runs = new WeakMap<ModelAccount, Run>();

export function withRun(run: Run, account: ModelAccount): ModelAccount {
  runs.set(account, run);
  return account;
}

/** The run that invoked an agent, for one that acts on it through the membrane. */
export function runOf(account: ModelAccount | undefined): Run | undefined {
  return account && runs.get(account);
}
