import type { FlowAction } from "../guide.ts";

export const YES = "ANSWER_YES";
export const NO = "ANSWER_NO";
export const SKIP = "SKIP_FIELD";
export const AGREE = "AGREE_TO_PLAN";
export const END = "END_CALL";
export const EXPIRED = "offer.expired";
export const STUCK = "form.stuck";

export const YES_OR_NO = { [YES]: "1", [NO]: "2" };

export const FORM_ACTIONS: Record<string, FlowAction> = {
  [YES]: { description: "The caller said yes to the question", phrases: ["yes"], keyless: true },
  [NO]: {
    description: "The caller said no to the question, and gave no new value",
    phrases: ["no"],
    keyless: true,
  },
  [SKIP]: {
    description: "The caller has no answer to this optional question",
    phrases: ["none", "skip", "no"],
    keyless: true,
  },
};

export const HOW_TO_FILL =
  "Send whichever of its values the caller has just given, at once and in their own words, and leave the rest out. " +
  "It also corrects a value";
