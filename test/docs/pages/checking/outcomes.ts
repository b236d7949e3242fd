import { defineFlow, effect } from "ringfence";

const run = async (): Promise<{ cents: number } | null> => null;

// EXAMPLE

export default defineFlow({
  name: "example",
  calls: false,
  effects: { findOrder },
  machine: {
    initial: "finding",
    states: {
      finding: {
        invoke: {
          src: "findOrder",
          onError: "unknown",
          onDone: [
            { guard: ({ event }) => event.output === null, target: "unknown" },
            { guard: ({ event }) => (event.output?.cents ?? 0) < 50_00, target: "small" },
            { target: "large" },
          ],
        },
      },
      small: { type: "final" },
      large: { type: "final" },
      unknown: { type: "final" },
    },
  },
});
