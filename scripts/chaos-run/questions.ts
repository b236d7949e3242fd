import type { Customer } from "./plan.ts";

export const PIN = "8642";
export const TRANSFERRING = "signedIn.transferring";

export interface Answer {
  /** Absent for what must be keyed. */
  words?: string;
  keys: string;
}

export interface Question {
  /** How a caller knows it. */
  wording: RegExp;
  /** The states that ask it. */
  states: string[];
  answer(customer: Customer): Answer;
}

const YES: Answer = { words: "yes", keys: "1" };
const NO: Answer = { words: "no", keys: "2" };

export const TERMS: Question = {
  wording: /Do you accept\?/,
  states: ["signedIn.terms"],
  answer: ({ intent }) => (intent === "decline" ? NO : YES),
};

/** Nobody asks for a second transfer, so a customer who has two has had one doubled. */
export const ANYTHING_ELSE: Question = {
  wording: /or say goodbye/,
  states: ["signedIn.transferred", "signedIn.anythingElse"],
  answer: () => ({ words: "goodbye", keys: "9" }),
};

/** In the order in which they are asked. No caller gives a reason to go back. */
export const QUESTIONS: Question[] = [
  {
    wording: /six-digit customer number/,
    states: ["awaitingId"],
    answer: ({ id }) => ({ words: `It is ${id}`, keys: `${id}#` }),
  },
  { wording: /four-digit PIN/, states: ["awaitingPin"], answer: () => ({ keys: `${PIN}#` }) },
  {
    wording: /Which account/,
    states: ["signedIn.selectingAccount"],
    answer: ({ account }) => ({ words: account, keys: account === "checking" ? "1" : "2" }),
  },
  {
    wording: /How much/,
    states: ["signedIn.enteringAmount"],
    answer({ amountCents }) {
      const dollars = (amountCents / 100).toFixed(2);
      return { words: `${dollars} dollars`, keys: `${dollars.replace(".", "*")}#` };
    },
  },
  { wording: /Is that right\?/, states: ["signedIn.confirming"], answer: () => YES },
  TERMS,
  ANYTHING_ELSE,
];

export function questionIn(text: string): Question | undefined {
  return QUESTIONS.find(({ wording }) => wording.test(text));
}

/** What an "I have sent ..." says. */
export function receiptIn(text: string): { amountCents: number; reference: number } | undefined {
  const [, amount, reference] = /I have sent \$([\d,]+\.\d\d)\. Your reference is ([\d ]+)/.exec(text) ?? [];
  const digits = (words: string): number => Number(words.replace(/\D/g, ""));
  return amount && reference ? { amountCents: digits(amount), reference: digits(reference) } : undefined;
}

export const NOTHING_SENT = /Nothing has been sent|did not go through/;
