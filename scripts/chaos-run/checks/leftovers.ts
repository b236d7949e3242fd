import { type CallRecord, type Facts, type FaultRecord, metOutage, type Violation } from "../facts.ts";

function describe({ customerId, carrier, outcome, heard, error }: CallRecord): string {
  const last = heard.length > 0 ? `They last heard "${heard.at(-1)}"` : "They heard nothing.";
  return `${customerId}'s call on ${carrier} was ${outcome}. ${error ?? last}`;
}

/** While the database is away, a node can only refuse a webhook. */
function explained({ at, text }: Violation, faults: FaultRecord[]): boolean {
  const during = faults.filter((fault) => fault.at <= at && at <= fault.mendedAt);
  return during.some(({ kind }) => kind === "database restart") && /HTTP 503/.test(text);
}

/** Nothing is left running, and nothing broke a vendor's rules. */
export function leftovers({ runs, calls, violations, faults, badExits }: Facts): string[] {
  return [
    ...runs
      .filter(({ status }) => status === "active" || status === "parked")
      .map(({ id, status, state }) => `Run ${id} is ${status} in ${state}.`),
    ...calls.filter(({ outcome }) => outcome === "left up").map(describe),
    ...violations.filter((it) => !explained(it, faults)).map(({ text }) => `A double objected: ${text}`),
    ...badExits,
  ];
}

/** A node's death costs no call. Only the database's may. */
export function lostCalls({ calls, faults }: Facts): string[] {
  return calls
    .filter((call) => ["cut off", "unanswered"].includes(call.outcome) && !metOutage(call, faults))
    .map(describe);
}
