import { effect } from "ringfence";
import { toolUse } from "ringfence/agents";
import { scenario } from "ringfence/testing";
import { expect, test } from "vitest";
import { z } from "zod";
import recipe from "../../machines/recipe/flow.ts";
import { checkFlow } from "../../src/check/check.ts";
import { scripted, scriptedRun } from "./scripted-run.ts";

const LOOK = { calls: [{ name: "getInventory" }] };
const dish = (...grams) => ({
  title: "Rice",
  ingredients: grams.map((it) => ({ name: "Rice", grams: it })),
  steps: ["Boil it."],
});
const DONE = { status: "done", output: dish(200) };
const lastSaid = (model) => model.requests.slice(1).map(({ messages }) => messages.at(-1).text);

test("recipe is sound", async () => {
  expect(await checkFlow(recipe)).toMatchObject({ sound: true, findings: [] });
});

test("the machine runs the tool, through a rate limit and every kind of bad answer", async () => {
  const model = await scripted([
    { json: dish(200) },
    { calls: [{ name: "emptyTheTill", args: { all: true } }] },
    LOOK,
    { status: 429, retryAfter: 2 },
    { malformed: true },
    { json: dish(600, 600) },
    { json: dish(200) },
  ]);
  const { first, result, journal, usage } = await scriptedRun(recipe, model, { wish: "rice" });
  await first.quiet();
  await first.pass(2_000);
  expect(await result()).toEqual(DONE);
  expect(lastSaid(model)).toEqual(
    ["has not been seen", "no such tool", '"name":"rice"', "lentils", "not JSON", "in stock of: rice"].map(
      (it) => expect.stringContaining(it),
    ),
  );
  const started = (await journal())
    .flatMap(({ commands }) => commands)
    .filter(({ kind }) => kind === "start_effect");
  expect(started.map(({ name }) => name)).toEqual(["chef", "getInventory", "chef", "chef"]);
  expect((await usage()).map(({ state }) => state)).toEqual(Array(6).fill("composing.asking"));
});

test("a tool waits for an operator, whose denial goes back to the model", async () => {
  const model = await scripted([LOOK, LOOK, { json: dish(200) }]);
  const it = await scriptedRun(recipe, model, { wish: "rice", approve: "yes" });
  expect(await it.decide("denied", "We are counting.")).toMatchObject({
    title: "Let chef use getInventory",
    details: { chefCall: { name: "getInventory", args: {} } },
  });
  await it.decide("approved");
  expect(await it.result()).toEqual(DONE);
  expect(lastSaid(model)[0]).toBe('{"error":"An operator denied this call. We are counting."}');
});

test("after a crash, the model is asked again and the tool is not run again", async () => {
  const model = await scripted([LOOK, { json: dish(1), held: true }, { json: dish(200) }]);
  const { first, node, result } = await scriptedRun(recipe, model, { wish: "rice" });
  await model.request(1);
  first.kill();
  const second = node();
  await second.recover();
  await second.pass(1_000);
  expect(await result(second)).toEqual(DONE);
  expect(model.requests[2].messages).toEqual(model.requests[1].messages);
});

test("a model that only ever calls tools is stopped", async () => {
  const { result, snapshot } = await scriptedRun(recipe, await scripted(() => LOOK), { wish: "rice" });
  expect((await result()).error).toContain("No more calls are allowed.");
  expect((await snapshot()).context.chef.results).toHaveLength(3);
});

test("the machine itself refuses what is not in stock, and tells the model only of a declined call", () => {
  const looking = () => scenario(recipe, { input: { wish: "rice" } }).finish("chef", "getInventory");
  expect(looking().finish("getInventory", "stocked").finish("chef", "tooMuch").state).toBe("notInStock");
  const told = (cause) =>
    looking().fail("getInventory", { error: "Shelf 4.", cause }).context.chef.results[0].error;
  expect([told("declined"), told()]).toEqual(["Shelf 4.", "The tool failed."]);
});

test.each([
  [{}, "has no tools"],
  [
    { weigh: { description: "", input: z.object({ what: z.string() }), effect: effect(() => 1) } },
    "needs an example",
  ],
  [{ "two words": {} }, "letters and digits"],
])("a fault in the tools is named at once (%#)", (tools, why) => {
  const rest = { instructions: "Cook.", input: z.object({}), output: z.object({}), outcomes: { done: {} } };
  expect(() => toolUse("chef", { ...rest, tools })).toThrow(why);
});
