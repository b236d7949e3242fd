import { expect, test } from "vitest";
import { readKeys } from "../../src/core/keypad.ts";
import { readFlow } from "../../src/testing/read-flow.ts";
import { pureRun } from "../support/pure-run.ts";

const survey = readFlow(new URL("../../machines/survey/flow.yaml", import.meta.url));

function pressing(keys) {
  const run = pureRun(survey);
  const path = [run.state];
  for (const key of keys) {
    run.act(readKeys(run.view, key, true).action, {}, { source: "keypad" });
    path.push(run.state);
  }
  return { path: path.join(" "), answers: run.snapshot.context.answers };
}

test.each([
  ["111", "q1 q2 q3 completed", { q1: "Peanut Mountain", q2: "Everywhere", q3: "Fifty cents" }],
  ["122", "q1 q2 q3 completed", { q1: "Peanut Mountain", q2: "Only outside", q3: "One dollar" }],
  ["333", "q1 q2 q3 completed", { q1: "Walnut Crunch", q2: "Not at school", q3: "Two dollars" }],
  ["21", "q1 q3 completed", { q1: "Velvet Moon", q3: "Fifty cents" }],
])("the keys %s go through %s", (keys, path, answers) => {
  expect(pressing(keys)).toEqual({ path, answers });
});

test("a fourth key chooses nothing", () => {
  expect(readKeys(pureRun(survey).view, "4", true)).toEqual({ kind: "meaningless" });
});

test("a model cannot answer the question that was skipped", () => {
  const run = pureRun(survey);
  run.act("Q1_C2");
  expect(run.act("Q2_C1").verdict.reason).toBe("not_allowed_here");
});
