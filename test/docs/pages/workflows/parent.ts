import { defineFlow } from "ringfence";
import { child } from "ringfence/agents";
import { purchase } from "../machines/meal-service/purchase.ts";

export default defineFlow({
  name: "example",
  calls: false,
  context: { ingredients: ["rice"] },
  // EXAMPLE
  machine: {
    initial: "buying",
    states: {
      // EXAMPLE
      cooking: { type: "final" },
      stalled: { type: "final" },
    },
  },
});
