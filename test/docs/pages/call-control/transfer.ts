import { defineFlow, transferTo } from "ringfence";

export default defineFlow({
  name: "example",
  actions: { FINISH: { description: "The caller needs nothing more", key: "9" } },
  // EXAMPLE
  machine: {
    initial: "connecting",
    states: {
      // EXAMPLE
      takingMessage: { meta: { prompt: "Is that all?" }, on: { FINISH: "done" } },
      done: { type: "final" },
    },
  },
});
