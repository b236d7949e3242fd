import { defineFlow } from "ringfence";

export default defineFlow({
  name: "example",
  calls: false,
  context: { coupon: "" },
  // EXAMPLE
  machine: {
    initial: "checkout",
    states: {
      checkout: { initial: "paying", after: { 1000: "done" }, states: { paying: {} } },
      done: { type: "final" },
    },
  },
});
