import { accountId, type Case, casesOf, consented, type Facts, metOutage } from "../facts.ts";
import { NOTHING_SENT } from "../questions.ts";

const FEE_CENTS = 250;

const sum = (rows: { cents: number }[]): number => rows.reduce((total, { cents }) => total + cents, 0);

const stands = ({ transfers }: Case): boolean => transfers.some(({ recalled }) => !recalled);

/** From the journal and the plan. The bank's own tables decide only where an outage allows either end. */
function shouldStand(it: Case, { faults }: Facts): boolean {
  if (!consented(it) || it.customer.feeFails) return false;
  return metOutage(it.call, faults) ? stands(it) : true;
}

function transferProblems(it: Case, facts: Facts): string[] {
  const { customer, call, transfers } = it;
  const rows = facts.ledger.filter((row) => row.accountId === it.accountId);
  const fees = rows.filter(({ description }) => description === "transfer fee").length;
  const asked = transfers.every(
    (made) => made.amountCents === customer.amountCents && made.accountId === it.accountId,
  );
  const problems = [
    transfers.length > 1 && `has ${transfers.length} transfers`,
    transfers.length > 0 && !consented(it) && "has a transfer with no consent in the journal",
    consented(it) && !call?.accepted && "has consent in the journal, but never gave it",
    !asked && "has a transfer that is not the one they asked for",
    shouldStand(it, facts) && !stands(it) && "consented, and nothing refused their transfer, but none stands",
    fees !== Number(stands(it)) && `was charged ${fees} fees, and ${stands(it) ? "a" : "no"} transfer stands`,
    stands(it) &&
      call?.heard.some((text) => NOTHING_SENT.test(text)) &&
      "was told that nothing was sent, but it was",
  ];
  return problems.flatMap((problem) => (problem ? [`${customer.id} ${problem}.`] : []));
}

/** Each transfer was consented to, made once, and then finished with its fee or wholly undone. */
export function wrongTransfers(facts: Facts): string[] {
  const cases = casesOf(facts);
  const owned = new Set(cases.flatMap(({ transfers }) => transfers));
  return [
    ...cases.flatMap((it) => transferProblems(it, facts)),
    ...facts.transfers.filter((it) => !owned.has(it)).map(({ id }) => `Transfer ${id} belongs to no caller.`),
    ...facts.holds
      .filter(({ cents }) => cents !== 0)
      .map((it) => `${it.cents} cents are still held on ${it.accountId}.`),
  ];
}

/** The ledger sums to zero, and each account holds what the calls imply. */
export function wrongBalances(facts: Facts): string[] {
  const implied = new Map<string, number>();
  const add = (account: string, cents: number): unknown =>
    implied.set(account, (implied.get(account) ?? 0) + cents);
  for (const it of casesOf(facts)) {
    const { id, openingCents, amountCents } = it.customer;
    const [sent, fee] = shouldStand(it, facts) ? [amountCents, FEE_CENTS] : [0, 0];
    add(accountId(id, "checking"), openingCents);
    add(accountId(id, "savings"), openingCents);
    add(it.accountId, -sent - fee);
    add("outgoing", sent);
    add("fees", fee);
  }
  const rows = Map.groupBy(facts.ledger, (row) => row.accountId);
  const total = sum(facts.ledger);
  return [
    ...(total === 0 ? [] : [`The ledger sums to ${total} cents.`]),
    ...[...implied].flatMap(([account, cents]) => {
      const balance = sum(rows.get(account) ?? []);
      return balance === cents ? [] : [`${account} holds ${balance} cents, and the calls imply ${cents}.`];
    }),
  ];
}
