import { DeclinedError, defineFlow, say } from "ringfence";
import { assign } from "xstate";
import { actions, order } from "./actions.ts";
import { context } from "./context.ts";
import { isUnfinished, newsOf, orderIn, recalled } from "./last-call.ts";
import { getAccounts, getTransactions } from "./lookups.ts";
import { signIn } from "./sign-in.ts";
import { migrations } from "./tables.ts";
import { checkEligibility, transfer } from "./transfer.ts";

export default defineFlow({
  name: "bank",
  version: 4,
  upgrades: {
    2: ({ state, context }) => ({
      context: { ...context, news: "", outcome: state === "signedIn.transferred" ? "sent" : "" },
    }),
    3: ({ state, context }) => ({ context: { ...context, order: orderIn(state, context) } }),
  },
  identity: ({ customerId }) => customerId,
  title: "Maple Bank",
  persona: "You answer the phone for Maple Bank and help with transfers. Be brief and patient.",
  demo: { "Customer number": "123456", "PIN (on the keypad)": "4321", Accounts: "checking, savings" },
  migrations,
  // With no number set, a caller who asks for a person is told that there is none.
  targets: process.env.BANK_DESK ? { person: process.env.BANK_DESK } : {},
  context,
  actions,
  forms: { order },
  effects: { signIn, checkEligibility, transfer },
  tools: { getAccounts, getTransactions },
  invariants: [
    { effect: "transfer", needs: ["SUBMIT_ID", "SUBMIT_PIN", "signedIn"] },
    { each: "transfer", needs: ["checkEligibility.done", "CONFIRM", "ACCEPT_TERMS"] },
    { in: "signedIn", requires: ["customerId"] },
    { name: "no fourth try at a PIN", in: "signingIn", requires: ({ context }) => context.wrongTries < 3 },
    {
      name: "only an order with no objection, from an account of the caller's, is read back",
      in: "signedIn.confirming",
      requires: ({ context }) => context.objection === "" && context.accounts.includes(context.account),
    },
    { in: "signedIn.transferring", on: "transfer.failed", leadsTo: ["signedIn.anythingElse"] },
  ],
  machine: {
    entry: say("Welcome to Maple Bank."),
    // In place of the default, which would forget this call's wrong tries.
    on: { "call.start_over": ".awaitingId" },
    initial: "awaitingId",
    states: {
      awaitingId: {
        meta: { prompt: "Please say or key in your six-digit customer number.", hold: ["order"] },
        on: {
          SUBMIT_ID: {
            target: "awaitingPin",
            actions: assign({ claim: ({ context, event }) => ({ ...context.claim, id: event.id }) }),
          },
        },
      },
      awaitingPin: {
        meta: { prompt: "Please key in your four-digit PIN.", hold: ["order"] },
        on: {
          SUBMIT_PIN: {
            target: "signingIn",
            actions: assign({ claim: ({ context, event }) => ({ ...context.claim, pin: event.pin }) }),
          },
        },
      },
      signingIn: {
        meta: { hold: ["order"] },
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
          ORDER: ".ordering",
          "call.start_over": { target: ".ordering", actions: assign({ order: {} }) },
          "call.cancel": { target: ".anythingElse", actions: say("All right.") },
          "call.rang_back": [
            {
              // What the caller has asked for in this call comes before what they began in the last.
              guard: ({ context, event }) => isUnfinished(event) && Object.keys(context.order).length === 0,
              target: ".offeringResume",
              actions: [assign(({ event }) => recalled(event)), say("{news}")],
            },
            {
              guard: ({ event }) => event.context.outcome !== "",
              actions: [assign({ news: ({ event }) => newsOf(event.context) }), say("{news}")],
            },
          ],
        },
        initial: "ordering",
        states: {
          ordering: {
            meta: { form: "order", askIn: { account: "selectingAccount", amount: "enteringAmount" } },
            onDone: {
              target: "checkingEligibility",
              actions: assign(({ context }) => {
                const { account, amount } = order.filled(context.order);
                return { account, amountCents: amount, outcome: "" };
              }),
            },
          },
          selectingAccount: {
            meta: { prompt: "Which account would you like to send money from: checking or savings?" },
            on: {
              SELECT_ACCOUNT: {
                guard: ({ context, event }) => context.accounts.includes(event.account),
                meta: { refusal: "You do not have that kind of account." },
                target: "ordering",
                actions: assign({
                  order: ({ context, event }) => ({ ...context.order, account: event.account }),
                }),
              },
            },
          },
          offeringResume: {
            meta: {
              prompt:
                "To go on with it, say continue or press 3. For a new transfer, choose checking or savings.",
            },
            on: {
              RESUME: "ordering",
              SELECT_ACCOUNT: {
                target: "ordering",
                actions: assign({ order: ({ event }) => ({ account: event.account }) }),
              },
              CANCEL: { target: "ordering", actions: assign({ order: {} }) },
            },
          },
          enteringAmount: {
            entry: assign({ outcome: "" }),
            meta: { prompt: "How much would you like to send from {order.account}?" },
            on: {
              SUBMIT_AMOUNT: {
                target: "ordering",
                actions: assign({
                  order: ({ context, event }) => ({ ...context.order, amount: event.amount }),
                }),
              },
              CANCEL: { target: "ordering", actions: assign({ order: {} }) },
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
              {
                target: "ordering",
                actions: [
                  assign({ order: ({ context }) => ({ account: context.order.account }) }),
                  say("{objection}"),
                ],
              },
            ],
          },
          confirming: {
            meta: {
              say: "That is {amountCents:money} from {account}, to your linked account ending in {linkedEnding:digits}. Is that right?",
              mustHear: true,
              instructions:
                "Take CONFIRM only on a clear yes. If they give another amount or account, take ORDER.",
            },
            on: {
              CONFIRM: "terms",
              CANCEL: { target: "ordering", actions: [assign({ order: {} }), say("Let us start again.")] },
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
            entry: assign({ outcome: "moving", order: {} }),
            // The result must be heard, so the caller cannot leave from here.
            on: { COMPLETE: {}, ORDER: {}, "call.start_over": {}, "call.cancel": {} },
            invoke: {
              src: "transfer",
              input: ({ context: { customerId, account, amountCents, feeCents } }) => ({
                customerId,
                account,
                amountCents,
                feeCents,
              }),
              onDone: {
                target: "transferred",
                actions: assign(({ event }) => ({ ...event.output.send, outcome: "sent" })),
              },
              onError: [
                {
                  guard: ({ event }) => event.error instanceof DeclinedError,
                  target: "anythingElse",
                  actions: [
                    assign({
                      outcome: "failed",
                      objection: ({ event }) => (event.error as DeclinedError).message,
                    }),
                    say("Nothing has been sent. {objection}"),
                  ],
                },
                {
                  target: "anythingElse",
                  actions: [
                    assign({ outcome: "failed" }),
                    say("That transfer did not go through, and it has cost you nothing."),
                  ],
                },
              ],
            },
          },
          transferred: {
            entry: say("I have sent {amountCents:money}. Your reference is {reference:digits}."),
            meta: { prompt: "You can ask for your balance, make another transfer, or say goodbye." },
            on: { NEW_TRANSFER: "ordering" },
          },
          anythingElse: {
            entry: assign({ order: {} }),
            meta: { prompt: "You can ask for your balance, make a transfer, or say goodbye." },
            on: { NEW_TRANSFER: "ordering" },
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
