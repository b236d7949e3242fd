import { formatMoney } from "ringfence";
import type { Context } from "./context.ts";

type Order = { account?: "checking" | "savings"; amount?: number };

type Transfer = Pick<Context, "account" | "amountCents" | "outcome" | "reference">;

interface LastCall {
  state: string;
  context: Context & { order: Order };
  live: boolean;
}

/** In these the caller has begun a transfer, and no money has moved. */
const UNFINISHED = ["offeringResume", "enteringAmount", "checkingEligibility", "confirming", "terms"];

/** While another call is up, that one may yet send it. */
export function isUnfinished({ state, live }: Omit<LastCall, "context">): boolean {
  return !live && UNFINISHED.some((name) => state === `signedIn.${name}`);
}

export function newsOf({ account, amountCents, outcome, reference }: Transfer): string {
  const transfer = `transfer ${amountCents > 0 ? `of ${formatMoney(amountCents)} ` : ""}from ${account}`;
  switch (outcome) {
    case "":
      return `On your last call you began a ${transfer}. It has not been sent.`;
    case "moving":
      return `I have your ${transfer}, but cannot yet confirm it. Please do not send it again.`;
    case "sent":
      return `Your last ${transfer} was sent. Its reference is ${[...reference].join(" ")}.`;
    case "failed":
      return `Your last ${transfer} did not go through, and it has cost you nothing.`;
  }
}

/** What a call needs to go on with the last one's transfer. */
export function recalled({ context }: LastCall): { order: Order; news: string } {
  const { account = "", amount = 0 } = context.order;
  return { order: context.order, news: newsOf({ account, amountCents: amount, outcome: "", reference: "" }) };
}

/** Version 3 had no form, and kept an order that was being given in the same fields as one that was checked. */
export function orderIn(state: string, { account, amountCents }: Record<string, unknown>): object {
  if (!isUnfinished({ state, live: false })) return {};
  return state === "signedIn.enteringAmount" || !amountCents ? { account } : { account, amount: amountCents };
}
