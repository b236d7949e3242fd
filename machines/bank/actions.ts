import { choice, digits, form, money, secret } from "ringfence";
import type { Context } from "./context.ts";

const account = choice(["checking", "savings"]);
const amount = money();

export const order = form({
  description: "The caller said how much to send, or from which account, at any point in the call",
  phrases: ["send", "transfer"],
  fields: { account, amount },
  check: {
    account: (kind, { accounts }: Context) =>
      !accounts.includes(kind) && "You do not have that kind of account.",
  },
});

export const actions = {
  SUBMIT_ID: {
    description: "The caller gave their customer number",
    params: { id: digits(6, { label: "customer number" }) },
  },
  SUBMIT_PIN: {
    description: "The caller keyed in their PIN",
    params: { pin: secret(digits(4, { label: "PIN" })) },
  },
  SELECT_ACCOUNT: {
    description: "The caller chose the account to send from",
    params: { account },
  },
  SUBMIT_AMOUNT: { description: "The caller said how much to send", params: { amount } },
  CONFIRM: {
    description: "The caller said that the read-back is right",
    consent: { effects: ["transfer"] },
    key: "1",
  },
  ACCEPT_TERMS: {
    description: "The caller agreed to the fee",
    consent: { effects: ["transfer"] },
    key: "1",
  },
  NEW_TRANSFER: {
    description: "The caller wants another transfer",
    phrases: ["transfer", "another"],
    key: "1",
  },
  RESUME: {
    description: "The caller wants to go on with the transfer from their last call",
    phrases: ["continue", "resume", "go on", "yes"],
    key: "3",
  },
  CANCEL: {
    description: "The caller said no, and gave no other amount or account",
    phrases: ["no", "cancel"],
    key: "2",
  },
  COMPLETE: { description: "The caller needs nothing more", phrases: ["goodbye"], key: "9" },
} as const;
