import { defineFlow, effect } from "ringfence";

export default defineFlow({
  name: "example",
  context: { feeCents: 2_50, amountCents: 40_00 },
  effects: { transfer: effect(async (_: undefined) => null) },
  // EXAMPLE
  machine: {
    initial: "terms",
    states: {
      // EXAMPLE
      transferring: {
        invoke: { src: "transfer", input: () => undefined, onDone: "anythingElse", onError: "anythingElse" },
      },
      anythingElse: { type: "final" },
    },
  },
  // EXAMPLE
});
