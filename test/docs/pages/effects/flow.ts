import { defineFlow, effect } from "ringfence";

// EXAMPLE

export default defineFlow({
  name: "example",
  calls: false,
  context: { slot: { id: "monday-9" } },
  effects: { book },
  machine: {
    initial: "booking",
    states: {
      // EXAMPLE
      booked: { type: "final" },
      refused: { type: "final" },
    },
  },
});
