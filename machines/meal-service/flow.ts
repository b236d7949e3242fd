import { defineFlow, integer, money } from "ringfence";
import { child, team } from "ringfence/agents";
import type { z } from "zod";
import { cookingAgent, feedbackAgent, type Report, recipeAgent, reportAgent } from "./agents.ts";
import { purchase } from "./purchase.ts";

const DAY_MS = 24 * 3_600_000;

const kitchen = team<{ guests: number; budget: number; report: z.infer<typeof Report> | null }>()
  .next("recipe", recipeAgent, ({ guests, report }) => ({ guests, advice: report?.advice ?? null }))
  .next("buying", child(purchase), ({ guests, budget, recipe }) => ({
    guests,
    budget,
    ingredients: recipe.ingredients,
  }))
  .next("cooking", cookingAgent, ({ guests, recipe, buying }) => ({
    guests,
    dish: recipe.dish,
    shopping: buying.shopping,
  }))
  .alongside("feedback", feedbackAgent, ({ guests, recipe, buying }) => ({
    ...recipe,
    guests,
    cents: buying.cents,
  }))
  .next("report", reportAgent, ({ recipe, buying, cooking, feedback }) => ({
    dish: recipe.dish,
    cents: buying.cents,
    minutes: cooking.minutes,
    ...feedback,
  }));

export default defineFlow({
  name: "meal-service",
  calls: false,
  endless: true,
  inputs: { guests: integer({ min: 1, max: 500 }), budget: money() },
  context: ({ input }) => ({ ...input, ...kitchen.context }),
  effects: kitchen.effects,
  invariants: [
    {
      name: "nothing is cooked before its shopping is agreed",
      each: "cooking",
      needs: ["recipe.done", "buying.done"],
    },
    {
      name: "a report waits for both cooking and feedback",
      each: "report",
      needs: ["cooking.done", "feedback.done"],
    },
    { name: "a service is followed by a day's rest", in: "serving", on: "report.done", leadsTo: ["resting"] },
    {
      name: "only an operator can have a failed service tried again the same day",
      never: "serving",
      from: "stalled",
      when: ({ event }) => event.type !== "operator.approved",
    },
  ],
  machine: {
    initial: "serving",
    states: {
      serving: kitchen.state({ done: "resting", failed: "stalled" }),
      resting: { after: { [DAY_MS]: "serving" } },
      stalled: {
        meta: { approval: { title: "Try today's meal service again", show: ["failure"] } },
        on: { "operator.approved": "serving", "operator.denied": "resting" },
        after: { [DAY_MS]: "resting" },
      },
    },
  },
});
