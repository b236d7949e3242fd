import { effect, lookup } from "ringfence";

export const INGREDIENTS = ["eggs", "butter", "rice", "truffle"] as const;
export const DISHES = ["omelette", "risotto"] as const;

export type Ingredient = (typeof INGREDIENTS)[number];
export type Dish = (typeof DISHES)[number];

export const PRICES: Record<Ingredient, number> = { eggs: 4_00, butter: 3_00, rice: 2_00, truffle: 9_00 };
export const NEEDS: Record<Dish, Ingredient[]> = {
  omelette: ["eggs", "butter"],
  risotto: ["rice", "butter"],
};

export const migrations: string[] = [
  "create table planner_purchases (effect_key text primary key, item text not null, cents bigint not null)",
];

export const getRecipes = lookup({
  description: "What each dish needs, and the price of each ingredient in cents",
  run: () => ({ needs: NEEDS, prices: PRICES }),
});

export const buy = effect(({ item }: { item: Ingredient }, { once, key }) =>
  once((tx) => tx.query("insert into planner_purchases values ($1, $2, $3)", [key, item, PRICES[item]])),
);
