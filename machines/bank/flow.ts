import { choice, defineFlow, digits, money, type Secret, say, secret } from "ringfence";
import { assign } from "xstate";
import { checkEligibility, signIn, transfer } from "./effects.ts";
import { getAccounts, getTransactions } from "./lookups.ts";
import { migrations } from "./tables.ts";

export default defineFlow({
  name: "bank",
  title: "Maple Bank",
  persona: "You answer the phone for Maple Bank and help with transfers. Be brief and patient.",
  demo: { "Customer number": "123456", PIN: "4321", Accounts: "checking, savings" },
  migrations,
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
      description: "The caller gave their PIN",
      params: { pin: secret(digits(4, { label: "PIN" }), { spoken: true }) },
    },
    SELECT_ACCOUNT: {
      description: "The caller chose the account to send from",
      params: { account: choice(["checking", "savings"]) },
    },
    SUBMIT_AMOUNT: { description: "The caller said how much to send", params: { amount: money() } },
    CONFIRM: { description: "The caller said that the read-back is right", phrases: ["yes"], key: "1" },
    ACCEPT_TERMS: { description: "The caller agreed to the fee", phrases: ["yes", "accept"], key: "1" },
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
        meta: { prompt: "And your four-digit PIN?" },
        on: {
          SUBMIT_PIN: {
            target: "signingIn",
            actions: assign({ claim: ({ context, event }) => ({ ...context.claim, pin: event.pin }) }),
          },
        },
      },
      signingIn: {
        invoke: {
          src: "signIn",
          input: ({ context }) => context.claim,
          onDone: [
            {
              guard: ({ event }) => event.output !== null,
              target: "signedIn",
              actions: [assign(({ event }) => ({ ...event.output })), say("Thank you.")],
            },
            { guard: ({ context }) => context.wrongTries === 2, target: "lockedOut" },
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
        meta: { tools: ["getAccounts", "getTransactions"] },
        on: { COMPLETE: "done" },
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
              instructions: "Take CONFIRM only on a clear yes. If they want any change, take CANCEL.",
            },
            on: {
              CONFIRM: "terms",
              CANCEL: { target: "selectingAccount", actions: say("Let us start again.") },
            },
          },
          terms: {
            meta: {
              say: "A fee of {feeCents:money} applies, and the transfer cannot be undone. Do you accept?",
              instructions: "Answer questions about the fee. Take ACCEPT_TERMS only on a clear yes.",
            },
            on: {
              ACCEPT_TERMS: "transferring",
              CANCEL: { target: "anythingElse", actions: say("Nothing has been sent.") },
            },
          },
          transferring: {
            // The result must be heard, so the caller cannot finish from here.
            on: { COMPLETE: {} },
            invoke: {
              src: "transfer",
              input: ({ context: { customerId, account, amountCents, feeCents } }) => ({
                customerId,
                account,
                amountCents,
                feeCents,
              }),
              onDone: [
                {
                  guard: ({ event }) => event.output.objection === "",
                  target: "transferred",
                  actions: assign(({ event }) => event.output),
                },
                {
                  target: "anythingElse",
                  actions: [assign(({ event }) => event.output), say("Nothing has been sent. {objection}")],
                },
              ],
              onError: {
                target: "anythingElse",
                actions: say(
                  "I could not confirm that transfer. Please check your balance before you try again.",
                ),
              },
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
        meta: { say: "That was the third wrong try, so I must end this call. Goodbye." },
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
