import { agent } from "ringfence/agents";
import { z } from "zod";

const words = (most: number) => z.string().trim().min(1).max(most);

const guests = z.int().min(1);
const Recipe = z.object({ dish: words(100), ingredients: z.array(words(100)).min(1).max(20) });

export const Report = z.object({ summary: words(1_000), advice: words(500) });

export const recipeAgent = agent({
  instructions:
    "Choose one dish for today's meal service, and list its ingredients. Follow the advice from the last service, if there is any.",
  input: z.object({ guests, advice: z.string().nullable() }),
  output: Recipe,
  outcomes: { chosen: { dish: "Lentil soup", ingredients: ["lentils", "carrots"] } },
});

export const buyingAgent = agent({
  instructions:
    "Write the shopping list for this many guests. Give one line for each ingredient, under the name that you were given, with the amount to buy and its likely cost in US cents.",
  input: z.object({ guests, ingredients: z.array(z.string()), budgetCents: z.int() }),
  output: z.object({
    lines: z
      .array(z.object({ ingredient: z.string(), amount: words(100), cents: z.int().min(0) }))
      .min(1)
      .max(20),
  }),
  check({ lines }, { ingredients }) {
    const missing = ingredients.filter((it) => !lines.some(({ ingredient }) => ingredient === it));
    const extra = lines.find(({ ingredient }) => !ingredients.includes(ingredient));
    if (extra) return `${extra.ingredient} is not among the ingredients.`;
    return missing.length > 0 ? `The list lacks ${missing.join(", ")}.` : undefined;
  },
  outcomes: {
    atBudget: ({ ingredients, budgetCents }) => costing(ingredients, budgetCents),
    overBudget: ({ ingredients, budgetCents }) => costing(ingredients, budgetCents + 1),
  },
});

function costing(ingredients: string[], cents: number) {
  return {
    lines: ingredients.map((ingredient, at) => ({ ingredient, amount: "1 kg", cents: at === 0 ? cents : 0 })),
  };
}

export const cookingAgent = agent({
  instructions: "Write the kitchen's steps for cooking this dish, with only what is on the shopping list.",
  input: z.object({ guests, dish: z.string(), shopping: z.array(z.string()) }),
  output: z.object({ steps: z.array(words(500)).min(1).max(30), minutes: z.int().min(1) }),
  outcomes: { planned: { steps: ["Simmer it all."], minutes: 40 } },
});

export const feedbackAgent = agent({
  instructions:
    "Review this dish for a canteen: its balance, its appeal and its cost for each guest. Score it from 1 to 5.",
  input: Recipe.extend({ guests, cents: z.int() }),
  output: z.object({ score: z.int().min(1).max(5), comment: words(500) }),
  outcomes: { reviewed: { score: 4, comment: "Filling, but plain." } },
});

export const reportAgent = agent({
  instructions: "Sum today's service up, and give one piece of advice to whoever chooses the next dish.",
  input: z.object({
    dish: z.string(),
    cents: z.int(),
    minutes: z.int(),
    score: z.int(),
    comment: z.string(),
  }),
  output: Report,
  outcomes: { written: { summary: "The soup was cheap and quick.", advice: "Use more spice." } },
});
