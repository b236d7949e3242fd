import { choice, defineFlow } from "ringfence";

export default defineFlow({
  name: "example",
  context: { slot: "10:00" },
  actions: { CHOOSE: { description: "The caller chose", params: { service: choice(["vaccination"]) } } },
  // EXAMPLE
  machine: {
    initial: "asking",
    states: {
      asking: { meta: { prompt: "Which day would suit you?" }, on: { CHOOSE: "done" } },
      done: { type: "final", meta: { say: "I will book {slot}." } },
    },
  },
});
