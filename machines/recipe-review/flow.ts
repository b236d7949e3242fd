import { choice, defineFlow, optional, text } from "ringfence";
import { agent, feedback } from "ringfence/agents";
import { z } from "zod";

const ROUNDS = 3;

const lines = z.array(z.string().min(1).max(1_000)).min(1).max(30);
const recipe = z.object({ title: z.string().min(1).max(200), ingredients: lines, steps: lines });
const brief = z.object({ wish: z.string() });

const writer = agent({
  instructions:
    "Write a recipe for the wish in the brief. Given a draft and a critique, revise the draft to meet it.",
  input: z.object({ brief, draft: recipe.nullable(), critique: z.string().nullable() }),
  output: recipe,
  outcomes: { written: { title: "Rice", ingredients: ["200 g rice"], steps: ["Boil it."] } },
});

const critic = agent({
  instructions:
    "Judge whether the draft meets the wish in the brief, and whether a home cook could follow it. If not, say what to change.",
  input: z.object({ brief, draft: recipe }),
  output: z.object({ accepted: z.boolean(), critique: z.string().max(2_000) }),
  check: ({ accepted, critique }) => (accepted || critique.trim() ? undefined : "Say what must change."),
  outcomes: {
    accepts: { accepted: true, critique: "" },
    objects: { accepted: false, critique: "It needs salt." },
  },
});

const review = feedback("review", { writer, critic, rounds: ROUNDS });

type Context = typeof review.context & { wish: string; byPerson: boolean };

export default defineFlow({
  name: "recipe-review",
  calls: false,
  inputs: { wish: text(), reviewer: optional(choice(["critic", "person"])) },
  context: ({ input }): Context => ({
    ...review.context,
    wish: input.wish,
    byPerson: input.reviewer === "person",
  }),
  output: {
    schema: z.object({ recipe, accepted: z.boolean(), rounds: z.int(), critique: z.string() }),
    from: ({ reviewDraft, review: { accepted, round, critique } }) => ({
      recipe: recipe.parse(reviewDraft),
      accepted,
      rounds: round,
      critique,
    }),
  },
  effects: review.effects,
  invariants: [
    {
      name: `at most ${ROUNDS} drafts`,
      in: "revising",
      requires: ({ context }) => context.review.round <= ROUNDS,
    },
    {
      name: "each new draft answers a critique",
      in: "revising.writing",
      requires: ({ context: { review } }) => review.round === 0 || review.critique !== "",
    },
    {
      name: "where a person reviews, only they can accept",
      in: "accepted",
      requires: ({ event }) => event.type === "operator.approved",
      when: ({ context }) => context.byPerson,
    },
  ],
  machine: {
    initial: "revising",
    states: {
      revising: {
        ...review.state<Context>({
          brief: ({ wish }) => ({ wish }),
          byPerson: (it) => it.byPerson,
          show: ["wish"],
        }),
        onDone: [
          { guard: ({ context }) => context.review.accepted, target: "accepted" },
          { guard: ({ context }) => context.review.problem === "", target: "notAccepted" },
          { target: "failed" },
        ],
      },
      accepted: { type: "final" },
      notAccepted: { type: "final" },
      failed: { type: "final", meta: { fails: "The review did not finish. {review.problem}" } },
    },
  },
});
