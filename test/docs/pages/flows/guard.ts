import { choice, defineFlow } from "ringfence";

export default defineFlow({
  name: "example",
  context: { accounts: ["checking"] },
  actions: {
    SELECT_ACCOUNT: { description: "The caller chose", params: { account: choice(["checking", "savings"]) } },
  },
  machine: {
    initial: "choosing",
    states: {
      choosing: {
        meta: { prompt: "Which account?" },
        on: {
          // EXAMPLE
        },
      },
      enteringAmount: { type: "final" },
    },
  },
});
