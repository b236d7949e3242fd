import { choice, DeclinedError, defineFlow, digits, money, type Secret, say, secret } from "ringfence";
import { assign } from "xstate";
import { getAccounts, getTransactions } from "./lookups.ts";
import { signIn } from "./sign-in.ts";
import { migrations } from "./tables.ts";
import { checkEligibility, transfer } from "./transfer.ts";

export default defineFlow({
  name: "bank",
  version: 3,
  // Version 2 has the same states and context.
  upgrades: { 2: (run) => run },
  identity: ({ customerId }) => customerId,
  title: "Maple Bank",
  persona: "You answer the phone for Maple Bank and help with transfers. Be brief and patient.",
  demo: { "Customer number": "123456", "PIN (on the keypad)": "4321", Accounts: "checking, savings" },
  migrations,
  // With no number set, a caller who asks for a person is told that there is none.
  targets: process.env.BANK_DESK ? { person: process.env.BANK_DESK } : {},
  context: {
    claim: { id: "", pin: { secret: "" } as Secret },
    wrongTries: 0,
    customerId: "",
    linkedEnding: "",
    accounts: [] as string[],
    account: "",
    amountCents: 0,
    feeCents: 0,
    objection: "",
    reference: "",
  },
  actions: {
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
      params: { account: choice(["checking", "savings"]) },
    },
    SUBMIT_AMOUNT: { description: "The caller said how much to send", params: { amount: money() } },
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
    CANCEL: {
      description: "The caller said no, or wants to change something",
      phrases: ["no", "cancel"],
      key: "2",
    },
    COMPLETE: { description: "The caller needs nothing more", phrases: ["goodbye"], key: "9" },
  },
  effects: { signIn, checkEligibility, transfer },
  tools: { getAccounts, getTransactions },
  machine: {
    entry: say("Welcome to Maple Bank."),
    // In place of the default, which would forget this call's wrong tries.
    on: { "call.start_over": ".awaitingId" },
    initial: "awaitingId",
    states: {
      awaitingId: {
        meta: { prompt: "Please say or key in your six-digit customer number." },
        on: {
          SUBMIT_ID: {
            target: "awaitingPin",
            actions: assign({ claim: ({ context, event }) => ({ ...context.claim, id: event.id }) }),
          },
        },
      },
      awaitingPin: {
        meta: { prompt: "Please key in your four-digit PIN." },
        on: {
          SUBMIT_PIN: {
            target: "signingIn",
            actions: assign({ claim: ({ context, event }) => ({ ...context.claim, pin: event.pin }) }),
          },
        },
      },
      signingIn: {
        on: {
          "call.start_over": {},
          "call.secret_lost": { target: "awaitingPin", actions: say("Sorry, I need your PIN once more.") },
        },
        invoke: {
          src: "signIn",
          input: ({ context }) => context.claim,
          onDone: [
            {
              guard: ({ event }) => event.output.customer !== null,
              target: "signedIn",
              actions: [assign(({ event }) => ({ ...event.output.customer })), say("Thank you.")],
            },
            {
              guard: ({ context, event }) => event.output.locked || context.wrongTries === 2,
              target: "lockedOut",
            },
            {
              target: "awaitingId",
              actions: [
                assign({ wrongTries: ({ context }) => context.wrongTries + 1 }),
                say("That customer number and PIN do not match."),
              ],
            },
          ],
          onError: "unavailable",
        },
      },
      signedIn: {
        meta: { forget: true, tools: ["getAccounts", "getTransactions"] },
        on: {
          COMPLETE: "done",
          "call.start_over": ".selectingAccount",
          "call.cancel": { target: ".anythingElse", actions: say("All right.") },
        },
        initial: "selectingAccount",
        states: {
          selectingAccount: {
            meta: { prompt: "Which account would you like to send money from: checking or savings?" },
            on: {
              SELECT_ACCOUNT: {
                guard: ({ context, event }) => context.accounts.includes(event.account),
                meta: { refusal: "You do not have that kind of account." },
                target: "enteringAmount",
                actions: assign({ account: ({ event }) => event.account }),
              },
            },
          },
          enteringAmount: {
            meta: { prompt: "How much would you like to send from {account}?" },
            on: {
              SUBMIT_AMOUNT: {
                target: "checkingEligibility",
                actions: assign({ amountCents: ({ event }) => event.amount }),
              },
              CANCEL: "selectingAccount",
            },
          },
          checkingEligibility: {
            invoke: {
              src: "checkEligibility",
              input: ({ context: { customerId, account, amountCents } }) => ({
                customerId,
                account,
                amountCents,
              }),
              onDone: { target: "judgingEligibility", actions: assign(({ event }) => event.output) },
              onError: "#unavailable",
            },
          },
          judgingEligibility: {
            always: [
              { guard: ({ context }) => context.objection === "", target: "confirming" },
              { target: "enteringAmount", actions: say("{objection}") },
            ],
          },
          confirming: {
            meta: {
              say: "That is {amountCents:money} from {account}, to your linked account ending in {linkedEnding:digits}. Is that right?",
              mustHear: true,
              instructions: "Take CONFIRM only on a clear yes. If they want any change, take CANCEL.",
            },
            on: {
              CONFIRM: "terms",
              CANCEL: { target: "selectingAccount", actions: say("Let us start again.") },
            },
          },
          terms: {
            meta: {
              say: "A fee of {feeCents:money} applies, and this transfer of {amountCents:money} cannot be undone. Do you accept?",
              mustHear: true,
              instructions: "Answer questions about the fee. Take ACCEPT_TERMS only on a clear yes.",
            },
            on: {
              ACCEPT_TERMS: "transferring",
              CANCEL: { target: "anythingElse", actions: say("Nothing has been sent.") },
            },
          },
          transferring: {
            // The result must be heard, so the caller cannot leave from here.
            on: { COMPLETE: {}, "call.start_over": {}, "call.cancel": {} },
            invoke: {
              src: "transfer",
              input: ({ context: { customerId, account, amountCents, feeCents } }) => ({
                customerId,
                account,
                amountCents,
                feeCents,
              }),
              onDone: { target: "transferred", actions: assign(({ event }) => event.output.send) },
              onError: [
                {
                  guard: ({ event }) => event.error instanceof DeclinedError,
                  target: "anythingElse",
                  actions: [
                    assign({ objection: ({ event }) => (event.error as DeclinedError).message }),
                    say("Nothing has been sent. {objection}"),
                  ],
                },
                {
                  target: "anythingElse",
                  actions: say("That transfer did not go through, and it has cost you nothing."),
                },
              ],
            },
          },
          transferred: {
            entry: say("I have sent {amountCents:money}. Your reference is {reference:digits}."),
            meta: { prompt: "You can ask for your balance, make another transfer, or say goodbye." },
            on: { NEW_TRANSFER: "selectingAccount" },
          },
          anythingElse: {
            meta: { prompt: "You can ask for your balance, make a transfer, or say goodbye." },
            on: { NEW_TRANSFER: "selectingAccount" },
          },
        },
      },
      lockedOut: {
        type: "final",
        meta: {
          say: "There have been too many wrong tries, so I must end this call. Please try again later. Goodbye.",
        },
      },
      unavailable: {
        id: "unavailable",
        type: "final",
        meta: { say: "Sorry, I cannot reach your accounts right now. Please call again later." },
      },
      done: { type: "final", meta: { say: "Thank you for calling Maple Bank. Goodbye." } },
    },
  },
});
