import { formatMoney } from "ringfence";
import type { Context } from "./context.ts";

interface LastCall {
  state: string;
  context: Context;
  live: boolean;
}

/** In these the caller has begun a transfer, and no money has moved. */
const UNFINISHED = ["offeringResume", "enteringAmount", "checkingEligibility", "confirming", "terms"];

/** While another call is up, that one may yet send it. */
export function isUnfinished({ state, live }: LastCall): boolean {
  return !live && UNFINISHED.some((name) => state === `signedIn.${name}`);
}

export function newsOf({ account, amountCents, outcome, reference }: Context): string {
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
export function recalled({ state, context }: LastCall): Partial<Context> {
  // While an amount is being asked for, the one in the context is an older or a refused one.
  const amountCents = state === "signedIn.enteringAmount" ? 0 : context.amountCents;
  return { account: context.account, amountCents, news: newsOf({ ...context, amountCents }) };
}
