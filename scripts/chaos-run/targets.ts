import type { Target } from "./plan.ts";
import type { Statement } from "./postgres-wire.ts";
import { TRANSFERRING } from "./questions.ts";

function stepTargets(params: string[]): Target[] {
  // The input comes before the commands and the snapshot, which can have these fields too.
  const input = params.find((it) => /^\{.*"source":/.test(it) && it.includes('"correlationId":')) ?? "";
  const targets: Target[] = ["any step"];
  if (!params.includes("accepted")) return targets;
  const inTransfer = params.includes(TRANSFERRING);
  if (inTransfer && input.includes('"kind":"effect"')) targets.push("transfer result");
  for (const action of ["CONFIRM", "ACCEPT_TERMS"] as const) {
    if (input.includes(`"action":"${action}"`)) targets.push(action);
  }
  return targets;
}

/** What a commit of these statements is, for one who aims at it. */
export function targetsOf(statements: Statement[]): Target[] {
  const find = (pattern: RegExp): Statement | undefined => statements.find(({ sql }) => pattern.test(sql));
  if (find(/ringfence_migrations/)) return [];
  const step = find(/insert into ringfence_journal\b/i);
  if (step) return stepTargets(step.params);
  if (find(/insert into bank_transfers\b/i)) return ["send"];
  if (find(/insert into bank_holds\b/i)) return ["hold"];
  if (find(/update bank_transfers set recalled\b/i)) return ["undo"];
  return find(/insert into bank_ledger\b/i)?.params.includes("transfer fee") ? ["fee"] : [];
}
