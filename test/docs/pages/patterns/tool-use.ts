import { defineFlow } from "ringfence";
import { toolUse } from "ringfence/agents";
import { z } from "zod";
import { getInventory } from "../machines/recipe/stock.ts";

// EXAMPLE

type Context = typeof chef.context & { wish: string; supervised: boolean };

export default defineFlow({
  name: "example",
  calls: false,
  context: (): Context => ({ ...chef.context, wish: "rice", supervised: true }),
  effects: chef.effects,
  machine: {
    initial: "composing",
    states: {
      // EXAMPLE
      done: { type: "final" },
      failed: { type: "final" },
    },
  },
});
