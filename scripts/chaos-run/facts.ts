import type { JournalEntry, StoredRun } from "../../src/store/run-store.ts";
import type { CarrierName, Customer, Plan, PlannedFault } from "./plan.ts";

/** A call as its caller knows it. */
export interface CallRecord {
  customerId: string;
  carrier: CarrierName;
  /** Absent if it was never answered. */
  callId?: string;
  startedAt: number;
  endedAt: number;
  /** Every text that played to its end. */
  heard: string[];
  /** They said yes to the terms, whether or not that arrived. */
  accepted: boolean;
  /**
   * - `completed`: they were offered the last menu, and the server ended the call.
   * - `hung up`: as they had planned to.
   * - `cut off`: the call ended any sooner.
   * - `left up`: it neither went on nor ended.
   */
  outcome: "completed" | "hung up" | "cut off" | "left up" | "unanswered";
  error?: string;
}

/** A carrier's stream, as the proxy saw it. */
export interface StreamRecord {
  callId?: string;
  node: number;
  openedAt: number;
  firstAudioAt?: number;
  closedAt?: number;
}

/** A fault that did strike. `node` is the one that it struck. */
export interface FaultRecord extends Omit<PlannedFault, "delayMs"> {
  at: number;
  /** When both nodes were ready again. */
  mendedAt: number;
}

export interface RunRecord extends StoredRun {
  journal: JournalEntry[];
}

export interface Transfer {
  id: number;
  accountId: string;
  amountCents: number;
  recalled: boolean;
}

export interface Books {
  transfers: Transfer[];
  holds: { accountId: string; cents: number }[];
  ledger: { accountId: string; cents: number; description: string }[];
}

export interface Violation {
  at: number;
  text: string;
}

/** All that a chaos run saw, and all that the checks may use. */
export interface Facts extends Books {
  plan: Plan;
  calls: CallRecord[];
  streams: StreamRecord[];
  faults: FaultRecord[];
  runs: RunRecord[];
  /** The ids of the tool calls that the model was told had succeeded. */
  acknowledged: string[];
  violations: Violation[];
  /** Nodes that ended unasked, or drained badly. */
  badExits: string[];
}

/** What is known of one customer. */
export interface Case {
  customer: Customer;
  accountId: string;
  call: CallRecord | undefined;
  journal: JournalEntry[];
  transfers: Transfer[];
}

export function accountId(customerId: string, kind: Customer["account"]): string {
  return `${customerId}-${kind}`;
}

export function casesOf({ plan, calls, runs, transfers }: Facts): Case[] {
  return plan.customers.map((customer) => {
    const call = calls.find(({ customerId }) => customerId === customer.id);
    const run = call?.callId ? runs.find((it) => it.call?.callId === call.callId) : undefined;
    return {
      customer,
      accountId: accountId(customer.id, customer.account),
      call,
      journal: run?.journal ?? [],
      transfers: transfers.filter((it) => it.accountId.startsWith(`${customer.id}-`)),
    };
  });
}

/** The journal has a grant for both the read-back and the terms. */
export function consented({ journal }: Pick<Case, "journal">): boolean {
  const granted = journal
    .flatMap(({ commands }) => commands)
    .flatMap((command) => (command.kind === "grant_consent" ? [command.action] : []));
  return granted.includes("CONFIRM") && granted.includes("ACCEPT_TERMS");
}

/** The call was up while the database was away, when it may be ended and its transfer may fail. */
export function metOutage(call: CallRecord | undefined, faults: FaultRecord[]): boolean {
  return faults.some(
    ({ kind, at, mendedAt }) =>
      kind === "database restart" && call !== undefined && call.startedAt <= mendedAt && call.endedAt >= at,
  );
}
