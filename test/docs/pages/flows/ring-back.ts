import { defineFlow, digits, lookup } from "ringfence";
import { assign } from "xstate";

// EXAMPLE

export default defineFlow({
  name: "example",
  context: { customerId: "", amountCents: 0 },
  actions: {
    SIGN_IN: { description: "The caller gave their ID", params: { id: digits(6) } },
    FINISH: { description: "The caller needs nothing more", key: "9" },
  },
  tools: { getAccounts },
  // EXAMPLE
  machine: {
    initial: "asking",
    states: {
      asking: {
        meta: { prompt: "Your ID?" },
        on: { SIGN_IN: { target: "signedIn", actions: assign({ customerId: ({ event }) => event.id }) } },
      },
      signedIn: {
        // EXAMPLE
        initial: "confirming",
        states: {
          confirming: { meta: { prompt: "Is that all?", tools: ["getAccounts"] }, on: { FINISH: "#done" } },
          offeringResume: { meta: { prompt: "Shall we go on?" }, on: { FINISH: "#done" } },
        },
      },
      done: { id: "done", type: "final" },
    },
  },
});
