import { defineFlow, digits, say } from "ringfence";
import { assign } from "xstate";
import { getAccounts, getTransactions } from "./lookups.ts";

export default defineFlow({
  name: "verify",
  title: "Maple Bank",
  persona: "You answer the phone for Maple Bank. Be brief and patient.",
  demo: { ID: "6789" },
  context: { wrongTries: 0 },
  actions: {
    VERIFY: { description: "The caller gave their ID", params: { id: digits(4, { label: "ID" }) } },
    COMPLETE: { description: "The caller needs nothing more", phrases: ["goodbye"] },
  },
  tools: { getAccounts, getTransactions },
  invariants: [
    {
      name: "only the right ID verifies",
      never: "verified",
      from: "awaitingVerification",
      when: ({ event }) => event.id !== "6789",
    },
    { name: "no fourth try", in: "awaitingVerification", requires: ({ context }) => context.wrongTries < 3 },
  ],
  machine: {
    initial: "greeting",
    states: {
      greeting: {
        meta: { instructions: "Welcome the caller in one short sentence. Ask nothing yet." },
        on: { "call.spoken": "awaitingVerification" },
      },
      awaitingVerification: {
        meta: { prompt: "Please say or key in your four-digit ID." },
        on: {
          VERIFY: [
            { guard: ({ event }) => event.id === "6789", target: "verified" },
            { guard: ({ context }) => context.wrongTries === 2, target: "lockedOut" },
            {
              actions: [
                assign({ wrongTries: ({ context }) => context.wrongTries + 1 }),
                say("That ID is wrong."),
              ],
            },
          ],
        },
      },
      verified: {
        entry: say("Thank you, you are verified."),
        meta: {
          instructions: "Answer questions about their accounts.",
          tools: ["getAccounts", "getTransactions"],
        },
        on: { COMPLETE: "done" },
      },
      lockedOut: {
        type: "final",
        meta: { say: "That was the third wrong ID, so I must end this call. Goodbye." },
      },
      done: { type: "final", meta: { say: "Thank you for calling. Goodbye." } },
    },
  },
});
