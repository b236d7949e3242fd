import { team } from "ringfence/agents";
import { scenario } from "ringfence/testing";
import { expect, test } from "vitest";
import flow from "../../machines/meal-service/flow.ts";
import { checkFlow } from "../../src/check/check.ts";
import { scripted, scriptedRun } from "../agents/scripted-run.ts";
import { askedOf, kitchenScript } from "./meal-service-script.ts";

const DAY_MS = 86_400_000;
const input = { guests: 12, budget: "40" };

test("it is sound, with its child", async () => {
  expect(await checkFlow(flow)).toMatchObject({ findings: [], search: { transitions: { missed: [] } } });
});

test("a failure lets the other member of its stage end, starts no more, and waits for an operator or a day", () => {
  const run = scenario(flow, { input })
    .finish("recipe")
    .finish("buying")
    .fail("cooking", { error: "No pot." });
  expect(run.state).toContain("feedback.working");
  expect(run.finish("feedback").state).toBe("stalled");
  expect(run.context.failure).toBe("cooking failed. No pot.");
  expect(run.effects.map(({ name }) => name)).not.toContain("report");
  expect(run.wait(DAY_MS).state).toBe("resting");
  expect(run.wait(DAY_MS).settle().context.failure).toBe("");
});

test("a team's members need names of their own", () => {
  expect(() =>
    team()
      .next("cook", {}, () => 1)
      .alongside("cook", {}, () => 1),
  ).toThrow('cannot be named "cook"');
});

test("two agents work at once, and the report feeds the next day's recipe", async () => {
  const model = await scripted(kitchenScript({ cooking: ["held"], feedback: ["held"] }));
  const it = await scriptedRun(flow, model, input);
  await model.request(3);
  expect(model.requests.slice(2).map(askedOf).sort()).toEqual(["cooking", "feedback"]);
  model.release();
  await it.first.quiet();
  expect(await it.snapshot()).toMatchObject({ status: "active", value: "resting" });
  expect(model.requests.at(-1).input).toEqual({
    dish: "Dal",
    cents: 3_000,
    minutes: 25,
    score: 3,
    comment: "It lacks greens.",
  });

  await it.first.pass(DAY_MS);
  await it.first.recover();
  expect(model.requests.filter((it) => askedOf(it) === "recipe").map(({ input }) => input.advice)).toEqual([
    null,
    "Add greens.",
  ]);
  expect(await it.usage()).toHaveLength(10);
});

test("malformed output, a list that leaves something out and a rate limit are each got over", async () => {
  const short = { json: { lines: [{ ingredient: "rice", amount: "1 kg", cents: 1 }] } };
  const script = {
    recipe: [{ malformed: true }],
    buying: [short],
    feedback: [{ status: 429, retryAfter: 30 }],
  };
  const model = await scripted(kitchenScript(script));
  const it = await scriptedRun(flow, model, input);
  await it.first.quiet();
  expect(model.requests[3].messages.at(-1).text).toContain("The list lacks lentils.");
  expect((await it.snapshot()).value).not.toBe("resting");
  await it.first.pass(30_000);
  expect((await it.snapshot()).value).toBe("resting");
});

test("a child's agent that never answers well stalls the service, with the reason", async () => {
  const model = await scripted(kitchenScript({ buying: Array(3).fill({ malformed: true }) }));
  const it = await scriptedRun(flow, model, input);
  await it.first.quiet();
  expect((await it.snapshot()).approval.details.failure).toMatch(
    /^buying failed. .*no usable answer in 3 tries/,
  );
});
