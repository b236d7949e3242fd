import { choice, defineFlow, optional, text } from "ringfence";
import { toolUse } from "ringfence/agents";
import { z } from "zod";
import { getInventory, migrations, portions, shortOf, stockIn } from "./stock.ts";

const MAX_CALLS = 3;

const recipe = z.object({
  title: z.string().min(1).max(200),
  ingredients: portions.min(1).max(30),
  steps: z.array(z.string().min(1).max(1_000)).min(1).max(30),
});

const using = (name: string, grams: number): z.infer<typeof recipe> => ({
  title: "Supper",
  ingredients: [{ name, grams }],
  steps: ["Cook it."],
});

const chef = toolUse("chef", {
  instructions:
    "Write a recipe for the wish. Look at the inventory first. Use only what it lists, under the same names, and no more than there is. Water needs no listing.",
  input: z.object({ wish: z.string() }),
  output: recipe,
  tools: {
    getInventory: {
      description: "Lists what is in stock, in grams",
      input: z.object({}),
      effect: getInventory,
    },
  },
  maxCalls: MAX_CALLS,
  outcomes: { inStock: using("rice", 1000), tooMuch: using("rice", 1001), notStocked: using("saffron", 1) },
  // This gives the model another try. The guard below is what holds the rule.
  check({ ingredients }, _, results) {
    const stock = stockIn(results);
    if (!stock) return "The inventory has not been seen.";
    const short = shortOf(ingredients, stock);
    return short.length > 0 ? `There is not enough in stock of: ${short.join(", ")}.` : undefined;
  },
});

type Context = typeof chef.context & { wish: string; supervised: boolean };

function isInStock({ chef: { answer, results } }: Context): boolean {
  return answer !== null && shortOf(answer.ingredients, stockIn(results)).length === 0;
}

export default defineFlow({
  name: "recipe",
  calls: false,
  migrations,
  inputs: { wish: text(), approve: optional(choice(["yes", "no"])) },
  context: ({ input }): Context => ({
    ...chef.context,
    wish: input.wish,
    supervised: input.approve === "yes",
  }),
  output: { schema: recipe, from: (context) => recipe.parse(context.chef.answer) },
  effects: chef.effects,
  invariants: [
    {
      name: "a recipe uses only what is in stock",
      in: "done",
      requires: ({ context }) => isInStock(context),
    },
    {
      name: "under supervision, each look at the inventory needs an approval",
      each: "getInventory",
      needs: ["operator.approved"],
      when: ({ context }) => context.supervised,
    },
    {
      name: `at most ${MAX_CALLS} calls of tools`,
      in: "composing",
      requires: ({ context }) => context.chef.results.length <= MAX_CALLS,
    },
  ],
  machine: {
    initial: "composing",
    states: {
      composing: {
        ...chef.state<Context>({
          input: ({ wish }) => ({ wish }),
          needsApproval: ({ supervised }) => supervised,
        }),
        onDone: [
          { guard: ({ context }) => isInStock(context), target: "done" },
          { guard: ({ context }) => context.chef.answer !== null, target: "notInStock" },
          { target: "failed" },
        ],
      },
      done: { type: "final" },
      notInStock: { type: "final", meta: { fails: "The recipe needs what is not in stock." } },
      failed: { type: "final", meta: { fails: "There is no recipe. {chef.problem}" } },
    },
  },
});
