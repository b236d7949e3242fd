import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { readGoals } from "../../../../src/agents/eval/goals.ts";
import bank from "../machines/bank/flow.ts";

test("the goals fit bank", () => {
  const goals = readGoals(readFileSync(`${import.meta.dirname}/goals.yaml`), "goals.yaml", bank);
  expect(goals.map(({ name }) => name)).toEqual(["sends money", "has too little"]);
});
