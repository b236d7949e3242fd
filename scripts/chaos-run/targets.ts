import type { Target } from "./plan.ts";
import type { Statement } from "./postgres-wire.ts";

const writes = (table: string): RegExp => new RegExp(`(insert into|update|delete from) ${table}\\b`, "i");

function stepTargets(params: string[]): Target[] {
  // The input is the one parameter that is an object with an id, a kind and a source.
  const input = params.find((it) => /^\{.*"source":/.test(it) && it.includes('"correlationId":')) ?? "";
  const targets: Target[] = ["any step"];
  if (!params.includes("accepted")) return targets;
  const inTransfer = params.some((it) => it.startsWith("signedIn.transferring"));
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
  if (find(/set recalled\b/i)) return ["undo"];
  if (find(writes("bank_ledger"))) return ["fee"];
  return find(writes("bank_holds")) ? ["undo"] : [];
}
