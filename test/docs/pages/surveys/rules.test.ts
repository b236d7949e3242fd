import { readFlow, scenario } from "ringfence/testing";
import { expect, test } from "vitest";

test("the survey follows its rules", () => {
  const flow = readFlow(`${import.meta.dirname}/visit/flow.yaml`);
  expect(scenario(flow).press("1").state).toBe("q3");
  expect(scenario(flow).press("2").press("5").state).toBe("completed");
  expect(scenario(flow).press("2").press("*").press("9").context.answers).toEqual({ q1: "Late" });
});
