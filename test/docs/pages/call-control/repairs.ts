import { defineFlow, text } from "ringfence";

export default defineFlow({
  name: "example",
  actions: { FINISH: { description: "The caller needs nothing more", key: "9" } },
  machine: {
    // EXAMPLE
    initial: "selectingAccount",
    states: {
      selectingAccount: { meta: { prompt: "Is that all?" }, on: { FINISH: "done" } },
      done: { type: "final" },
    },
  },
  // EXAMPLE
  // EXAMPLE
});
