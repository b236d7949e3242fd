import { formatMoney, lookup } from "ringfence";

interface SignedIn {
  customerId: string;
}

export const getAccounts = lookup({
  description: "The caller's accounts and their balances",
  phrases: ["balance", "balances", "accounts", "how much"],
  async run({ customerId }: SignedIn, { db }) {
    const rows = await db.query<{ kind: string; cents: number }>(
      "select kind, cents from bank_balances where customer_id = $1 order by id",
      [customerId],
    );
    return rows.map(({ kind, cents }) => ({ account: kind, balance: formatMoney(cents) }));
  },
});

export const getTransactions = lookup({
  description: "The caller's three latest transactions, newest first",
  phrases: ["transactions", "transaction", "history"],
  async run({ customerId }: SignedIn, { db }) {
    const rows = await db.query<{ description: string; kind: string; cents: number }>(
      `select description, kind, cents from bank_ledger l join bank_accounts a on a.id = l.account_id
       where customer_id = $1 order by l.id desc limit 3`,
      [customerId],
    );
    return rows.map(({ description, kind, cents }) => ({
      description,
      amount: formatMoney(Math.abs(cents)),
      [cents < 0 ? "from" : "into"]: kind,
    }));
  },
});
