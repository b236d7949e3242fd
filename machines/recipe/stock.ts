import { effect } from "ringfence";
import { z } from "zod";

export const portions = z.array(z.object({ name: z.string().min(1).max(100), grams: z.int().min(1) }));

type Portions = z.infer<typeof portions>;

export const migrations: string[] = [
  "create table recipe_stock (name text primary key, grams integer not null check (grams >= 0))",
  `insert into recipe_stock values
    ('butter', 250), ('eggs', 360), ('lentils', 500), ('onions', 800), ('rice', 1000), ('salt', 400), ('tomatoes', 600)`,
];

export const getInventory = effect(
  (_: object, { db }) =>
    db.query<Portions[number]>(
      "select name, grams from recipe_stock where grams > 0 order by name limit 500",
    ),
  { readOnly: true, outcomes: { stocked: [{ name: "rice", grams: 1000 }], bare: [] } },
);

/** As the inventory last gave it, and undefined if it has not. */
export function stockIn(results: readonly { name: string; output?: unknown }[]): Portions | undefined {
  const last = results.findLast((it) => it.name === "getInventory" && "output" in it);
  return last?.output as Portions | undefined;
}

/** The ingredients of which there is too little. One that is listed twice counts twice. */
export function shortOf(ingredients: Portions, stock: Portions = []): string[] {
  const total = (all: Portions, name: string): number =>
    all.reduce((sum, it) => sum + (it.name.toLowerCase() === name ? it.grams : 0), 0);
  const names = new Set(ingredients.map(({ name }) => name.toLowerCase()));
  return [...names].filter((name) => total(ingredients, name) > total(stock, name));
}
