import { defineFlow } from "ringfence";
import { assign } from "xstate";

export default defineFlow({
  name: "example",
  calls: false,
  context: { first: "" },
  machine: {
    initial: "waiting",
    states: {
      waiting: {
        meta: { approval: { title: "Pay it", show: ["first"] } },
        after: { 60000: "timedOut" },
        on: {
          // EXAMPLE
        },
      },
      paying: { type: "final" },
      timedOut: { type: "final" },
    },
  },
});
