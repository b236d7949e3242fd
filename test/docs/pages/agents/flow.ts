import { defineFlow, text } from "ringfence";
import { assign } from "xstate";

// EXAMPLE

export default defineFlow({
  name: "example",
  calls: false,
  inputs: { complaint: text() },
  context: ({ input }) => ({ complaint: input.complaint, summary: "" }),
  output: { schema: z.object({ summary: z.string() }), from: ({ summary }) => ({ summary }) },
  effects: { summarise },
  machine: {
    initial: "summarising",
    states: {
      // EXAMPLE
      filing: { type: "final" },
    },
  },
});
