import { expect, test } from "vitest";
import { KILL_KINDS, makePlan } from "../../scripts/chaos-run/plan.ts";

const plan = (seed) => makePlan({ seed, calls: 200, kills: 50 });

test("a seed fixes the plan", () => {
  expect(plan(7)).toEqual(plan(7));
  expect(plan(8).customers).not.toEqual(plan(7).customers);
  expect(plan(8).faults).not.toEqual(plan(7).faults);
});

test("fifty kills are ten of each kind, and aim at both sides of every target", () => {
  const { faults } = plan(7);
  const count = (kind) => faults.filter((fault) => fault.kind === kind).length;
  expect([...KILL_KINDS, "drain", "database restart"].map(count)).toEqual([10, 10, 10, 10, 10, 5, 1]);
  const aimedAt = (moment) =>
    new Set(faults.flatMap(({ aim }) => (aim?.moment === moment ? [aim.target] : [])));
  const targets = ["CONFIRM", "ACCEPT_TERMS", "transfer result", "any step", "hold", "send", "fee", "undo"];
  expect(["before", "after"].map(aimedAt)).toEqual([new Set(targets), new Set(targets)]);
});
