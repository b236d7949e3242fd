import { defineFlow, integer, list, money, text } from "ringfence";
import { assign } from "xstate";
import { z } from "zod";
import { buyingAgent } from "./agents.ts";

const DECISION_MS = 2 * 24 * 3_600_000;

/** A shopping list that is within the budget, or that an operator has approved. It orders nothing. */
export const purchase = defineFlow({
  name: "meal-purchase",
  calls: false,
  inputs: { guests: integer({ min: 1, max: 500 }), ingredients: list(text(), { max: 20 }), budget: money() },
  context: ({ input }) => ({ ...input, shopping: [] as string[], cents: 0, approvedBy: "", problem: "" }),
  output: {
    schema: z.object({ shopping: z.array(z.string()).min(1), cents: z.int().min(0) }),
    from: ({ shopping, cents }) => ({ shopping, cents }),
  },
  effects: { price: buyingAgent },
  invariants: [
    {
      name: "a list over the budget is agreed only by an operator",
      in: "agreed",
      requires: ({ context }) => context.cents <= context.budget || context.approvedBy !== "",
    },
  ],
  machine: {
    initial: "pricing",
    states: {
      pricing: {
        invoke: {
          src: "price",
          input: ({ context }) => ({
            guests: context.guests,
            ingredients: context.ingredients,
            budgetCents: context.budget,
          }),
          onDone: {
            target: "priced",
            actions: assign(({ event }) => {
              const lines: { ingredient: string; amount: string; cents: number }[] = event.output.lines;
              return {
                shopping: lines.map(({ ingredient, amount }) => `${ingredient}: ${amount}`),
                cents: lines.reduce((total, { cents }) => total + cents, 0),
              };
            }),
          },
          onError: {
            target: "unpriced",
            actions: assign({ problem: ({ event }) => (event.error as Error).message }),
          },
        },
      },
      priced: {
        always: [
          { guard: ({ context }) => context.cents <= context.budget, target: "agreed" },
          { target: "overBudget" },
        ],
      },
      overBudget: {
        meta: {
          approval: {
            title: "Spend an estimated {cents:money}, over the budget of {budget:money}",
            modelWords: ["shopping"],
          },
        },
        on: {
          "operator.approved": {
            target: "agreed",
            actions: assign({ approvedBy: ({ event }) => event.operator }),
          },
          "operator.denied": "refused",
        },
        after: { [DECISION_MS]: "refused" },
      },
      agreed: { type: "final" },
      refused: { type: "final", meta: { fails: "Spending {cents:money} was not approved." } },
      unpriced: { type: "final", meta: { fails: "{problem}" } },
    },
  },
});
