import { defineFlow, hangUp } from "ringfence";

const DAY_MS = 24 * 3_600_000;

export default defineFlow({
  name: "example",
  context: { cents: 120_00, orderId: "2345", item: "lamp", reason: "damaged" },
  actions: {},
  machine: {
    initial: "awaitingApproval",
    states: {
      // EXAMPLE
      paying: { type: "final" },
      denied: { type: "final" },
      timedOut: { type: "final" },
    },
  },
});
