import { formatMoney } from "ringfence";
import type { Context } from "./context.ts";

interface LastCall {
  state: string;
  context: Context;
}

/** In these the caller has begun a transfer, and no money has moved. */
const UNFINISHED = ["offeringResume", "enteringAmount", "checkingEligibility", "confirming", "terms"];

export function isUnfinished({ state }: LastCall): boolean {
  return UNFINISHED.some((name) => state === `signedIn.${name}`);
}

function newsOf({ account, amountCents, outcome, reference }: Context): string {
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

/** What a call takes from the last. It is kept in the same fields, so it survives a second dropped call too. */
export function recalled({ state, context }: LastCall): Partial<Context> {
  const { account, outcome, reference } = context;
  // While an amount is being asked for, the one in the context is an older or a refused one.
  const amountCents = state === "signedIn.enteringAmount" ? 0 : context.amountCents;
  return { account, amountCents, outcome, reference, news: newsOf({ ...context, amountCents }) };
}
