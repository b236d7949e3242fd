import { defineFlow, money } from "ringfence";

export default defineFlow({
  name: "example",
  // EXAMPLE
  machine: {
    initial: "offering",
    states: {
      offering: { meta: { prompt: "Would you like to hear more?" }, on: { MORE: "asking" } },
      asking: { meta: { prompt: "How much?" }, on: { SUBMIT_AMOUNT: "done" } },
      done: { type: "final" },
    },
  },
});
