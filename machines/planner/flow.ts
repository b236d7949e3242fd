import { choice, defineFlow, text } from "ringfence";
import { planner } from "ringfence/agents";
import { assign } from "xstate";
import { z } from "zod";
import {
  buy,
  DISHES,
  type Dish,
  getRecipes,
  INGREDIENTS,
  type Ingredient,
  migrations,
  NEEDS,
  PRICES,
} from "./kitchen.ts";

const PURSE_CENTS = 10_00;
const STEPS = 8;

const cook = planner({ budget: { steps: STEPS, dollars: 0.25 } });

export default defineFlow({
  name: "planner",
  calls: false,
  persona: "You plan a supper for one guest.",
  migrations,
  inputs: { wish: text() },
  context: ({ input }) => ({
    ...cook.context,
    wish: input.wish,
    centsLeft: PURSE_CENTS,
    pantry: [] as Ingredient[],
    item: "eggs" as Ingredient,
    dish: null as Dish | null,
  }),
  output: {
    schema: z.object({ dish: z.enum(DISHES).nullable(), centsSpent: z.number() }),
    from: ({ dish, centsLeft }) => ({ dish, centsSpent: PURSE_CENTS - centsLeft }),
  },
  actions: {
    BUY: { description: "Buy one ingredient", params: { item: choice(INGREDIENTS) } },
    COOK: { description: "Cook a dish from what is in the pantry", params: { dish: choice(DISHES) } },
    SERVE: { description: "Serve the dish, which ends the work" },
  },
  effects: { plan: cook.effect, buy },
  tools: { getRecipes },
  invariants: [
    { each: "buy", needs: ["BUY"] },
    {
      name: "the purse is never overdrawn",
      in: "deciding",
      requires: ({ context }) => context.centsLeft >= 0,
    },
    {
      name: "nothing is bought twice",
      in: "buying",
      requires: ({ context }) => !context.pantry.includes(context.item),
    },
    {
      name: "only a dish whose ingredients were bought is served",
      in: "served",
      requires: ({ context: { dish, pantry } }) =>
        dish !== null && NEEDS[dish].every((it) => pantry.includes(it)),
    },
    { atMostOnce: "COOK" },
    {
      name: "the model is not asked past its budgets",
      in: "deciding.asking",
      requires: ({ context: { planner } }) =>
        planner.steps <= STEPS && (planner.micros ?? Infinity) < 250_000,
    },
  ],
  machine: {
    initial: "deciding",
    states: {
      deciding: {
        ...cook.state("plan"),
        meta: {
          instructions:
            "Buy what one dish needs, cook it and serve it. Choose the dish nearest to the guest's wish.",
          reveal: ["wish", "centsLeft", "pantry", "dish"],
          tools: ["getRecipes"],
        },
        on: {
          BUY: {
            guard: ({ context, event }) =>
              PRICES[event.item] <= context.centsLeft && !context.pantry.includes(event.item),
            meta: {
              refusal: "That is in the pantry already, or costs more than the {centsLeft:money} left.",
            },
            target: "buying",
            actions: assign({ item: ({ event }) => event.item }),
          },
          COOK: {
            guard: ({ context, event }) =>
              context.dish === null && NEEDS[event.dish].every((it) => context.pantry.includes(it)),
            meta: { refusal: "An ingredient is missing, or a dish is cooked already." },
            target: "deciding",
            reenter: true,
            actions: assign({ dish: ({ event }) => event.dish }),
          },
          SERVE: {
            guard: ({ context }) => context.dish !== null,
            meta: { refusal: "Nothing is cooked yet." },
            target: "served",
          },
        },
        onDone: "gaveUp",
      },
      buying: {
        invoke: {
          src: "buy",
          input: ({ context }) => ({ item: context.item }),
          onDone: {
            target: "deciding",
            actions: assign(({ context: { pantry, item, centsLeft } }) => ({
              pantry: [...pantry, item].sort(),
              centsLeft: centsLeft - PRICES[item],
            })),
          },
          onError: "shopClosed",
        },
      },
      served: { type: "final" },
      gaveUp: { type: "final", meta: { fails: "Nothing was served. {planner.why}" } },
      shopClosed: { type: "final", meta: { fails: "The {item} could not be bought." } },
    },
  },
});
