import type { Secret } from "ringfence";

export const context = {
  claim: { id: "", pin: { secret: "" } as Secret },
  wrongTries: 0,
  customerId: "",
  linkedEnding: "",
  accounts: [] as string[],
  /** The latest order to have been checked. One that is still being given is in the form. */
  account: "",
  amountCents: 0,
  feeCents: 0,
  objection: "",
  reference: "",
  /** Where the latest transfer stands, until the caller begins another. */
  outcome: "" as "" | "moving" | "sent" | "failed",
  /** What a caller who rings back is told of their last call. */
  news: "",
};

export type Context = typeof context;
