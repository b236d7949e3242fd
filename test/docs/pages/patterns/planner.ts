import { defineFlow, effect } from "ringfence";
import { planner } from "ringfence/agents";

const buy = effect(async () => null);
const canAfford = () => true;

// EXAMPLE

export default defineFlow({
  name: "example",
  calls: false,
  actions: { BUY: { description: "Buy an ingredient" }, SERVE: { description: "Serve the dish" } },
  // EXAMPLE
  machine: {
    initial: "deciding",
    states: {
      // EXAMPLE
      buying: { invoke: { src: "buy", onDone: "deciding", onError: "served" } },
      served: { type: "final" },
    },
  },
});
