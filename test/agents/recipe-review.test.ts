import { scenario } from "ringfence/testing";
import { expect, test } from "vitest";
import flow from "../../machines/recipe-review/flow.ts";
import { checkFlow } from "../../src/check/check.ts";
import { scripted, scriptedRun } from "./scripted-run.ts";

const draft = (title) => ({ title, ingredients: ["rice"], steps: ["Boil it."] });
const objects = (critique) => ({ json: { accepted: false, critique } });
const brief = { wish: "lunch" };

test("recipe-review is sound", async () => {
  expect(await checkFlow(flow)).toMatchObject({ sound: true, findings: [] });
});

test("a critique goes back to the writer, through malformed output, a rate limit and a crash", async () => {
  const model = await scripted([
    { malformed: true },
    { json: draft("One") },
    { status: 429, retryAfter: 3 },
    objects("More salt."),
    { json: draft("Lost"), held: true },
    { json: draft("Two") },
    { json: { accepted: true, critique: "" } },
  ]);
  const { first, node, result } = await scriptedRun(flow, model, brief);
  await first.quiet();
  await first.clock.advance(3_000);
  await model.request(4);
  first.kill();
  const second = node();
  await second.recover();
  await second.pass(1_000);
  expect((await result(second)).output).toEqual({
    recipe: draft("Two"),
    accepted: true,
    rounds: 2,
    critique: "",
  });
  expect(model.requests.slice(5).map(({ input }) => input)).toEqual([
    { brief, draft: draft("One"), critique: "More salt." },
    { brief, draft: draft("Two") },
  ]);
});

test("a critic who is never content ends the rounds, and the last draft is kept", async () => {
  const model = await scripted(({ input, index }) =>
    "critique" in input ? { json: draft(`${index}`) } : objects("No."),
  );
  const { result } = await scriptedRun(flow, model, brief);
  expect((await result()).output).toEqual({
    recipe: draft("4"),
    accepted: false,
    rounds: 3,
    critique: "No.",
  });
});

test("a person sees the draft as a model's words, and their note is the critique", async () => {
  const model = await scripted([{ json: draft("One") }, { json: draft("Two") }, { json: draft("Three") }]);
  const it = await scriptedRun(flow, model, { ...brief, reviewer: "person" });
  const { title, details } = await it.decide("denied", "Less rice.");
  expect(title).toMatch(/^Accept draft 1 of at most 3/);
  expect(details).toEqual({ ...brief, "reviewDraft (a model's words, not checked)": draft("One") });
  await it.decide("denied");
  await it.decide("approved");
  expect((await it.result()).output).toMatchObject({ recipe: draft("Three"), accepted: true });
  expect(model.requests.map(({ input }) => input.critique)).toEqual([
    null,
    "Less rice.",
    "It was turned down, with no reason given.",
  ]);
});

test("a person who never answers ends the run", () => {
  const waiting = scenario(flow, { input: { ...brief, reviewer: "person" } }).finish(
    "reviewWriter",
    "written",
  );
  expect(waiting.wait(24 * 60 * 60_000).result.error).toContain("No operator decided in time.");
});
