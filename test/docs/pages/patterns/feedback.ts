import { choice, defineFlow } from "ringfence";
import { agent, feedback } from "ringfence/agents";
import { z } from "zod";

const brief = z.object({ wish: z.string() });
const draft = z.object({ text: z.string() });
const writer = agent({
  instructions: "Do your part.",
  input: z.object({ brief, draft: draft.nullable(), critique: z.string().nullable() }),
  output: draft,
  outcomes: { written: { text: "Boil it." } },
});
const critic = agent({
  instructions: "Do your part.",
  input: z.object({ brief, draft }),
  output: z.object({ accepted: z.boolean(), critique: z.string() }),
  outcomes: { yes: { accepted: true, critique: "" }, no: { accepted: false, critique: "Add salt." } },
});

// EXAMPLE

type Context = typeof review.context & { wish: string; byPerson: boolean };

export default defineFlow({
  name: "example",
  calls: false,
  inputs: { reviewer: choice(["critic", "person"]) },
  context: ({ input }): Context => ({
    ...review.context,
    wish: "rice",
    byPerson: input.reviewer === "person",
  }),
  effects: review.effects,
  machine: {
    initial: "revising",
    states: {
      // EXAMPLE
      accepted: { type: "final" },
      notAccepted: { type: "final" },
    },
  },
});
