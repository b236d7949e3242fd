import { defineFlow } from "ringfence";
import { agent, team } from "ringfence/agents";
import { z } from "zod";

const words = z.object({ text: z.string() });
const outcomes = { written: { text: "Some words." } };
const writer = agent({
  instructions: "Do your part.",
  input: z.object({ topic: z.string() }),
  output: words,
  outcomes,
});
const checker = agent({ instructions: "Do your part.", input: words, output: words, outcomes });
const editor = checker;

// EXAMPLE

export default defineFlow({
  name: "example",
  calls: false,
  // EXAMPLE
  machine: {
    initial: "writing",
    states: {
      // EXAMPLE
      published: { type: "final" },
      spiked: { type: "final" },
    },
  },
});
