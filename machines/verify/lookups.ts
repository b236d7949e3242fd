import { formatMoney, lookup } from "ringfence";

// Sample data. The bank flow shows look-ups that read real tables.

export const getAccounts = lookup({
  description: "The caller's accounts and their balances",
  phrases: ["accounts", "account", "balance", "balances"],
  run: () => [
    { account: "checking", balance: formatMoney(250_000) },
    { account: "savings", balance: formatMoney(1_200_000) },
  ],
});

export const getTransactions = lookup({
  description: "The caller's latest transactions, newest first",
  phrases: ["transactions", "transaction", "payments", "history"],
  run: () => [
    { description: "groceries", paid: formatMoney(5_420) },
    { description: "salary", received: formatMoney(210_000) },
  ],
});
