import { expect, test } from "vitest";
import bank from "../../machines/bank/flow.ts";
import review from "../../machines/recipe-review/flow.ts";
import { MODEL_PRICES, scripted } from "../agents/scripted-run.ts";
import { activeStates, eventually, expectUsable, textsOf } from "./console-page.ts";
import { desk, sharedBrowser } from "./desk.ts";

const browser = sharedBrowser();

const draft = (title) => ({
  json: { title, ingredients: ["rice"], steps: ["Boil it."] },
  usage: { input: 1_000, output: 100 },
});

test("a run with no call is reviewed in the inbox, and shows what its agents cost", async () => {
  const model = await scripted([draft("<b>Plain</b> rice"), draft("Salted rice")]);
  const flow = [{ flow: bank }, { flow: review }];
  const it = await desk(browser(), { flow, env: { ...model.settings, MODEL_PRICES } });
  const { run } = await it.server.runtime.launch(review, { wish: "lunch", reviewer: "person" });
  const page = await it.open("/approvals", await it.operator("cook", ["approve", "view"]));

  await page.locator(".request-details").getByText("<b>Plain</b> rice").waitFor();
  expect(await textsOf(page, ".request-details dt")).toContainEqual(
    expect.stringContaining("a model's words"),
  );
  await page.getByLabel("Note").fill("More salt.");
  await expectUsable(page, "approvals-agent");
  await page.getByRole("button", { name: "Deny" }).click();
  await page.getByRole("button", { name: "Show this run's new request" }).click();
  await page.locator(".request-details").getByText("Salted rice").waitFor();
  await page.getByRole("button", { name: "Approve" }).press("Enter");
  await page.getByText("Approved by cook.").waitFor();
  expect(model.requests[1].input.critique).toBe("More salt.");

  await page.getByRole("link", { name: `recipe-review ${run.id.slice(0, 8)}` }).click();
  await eventually(() => activeStates(page)).toEqual(["accepted"]);
  await page.getByRole("radio", { name: "Cost" }).check();
  await eventually(() => textsOf(page, ".evidence strong")).toEqual(["$0.0060"]);
  await expectUsable(page, "run-agent");

  await page.goto(`${it.server.url}/#/call/recipe-review`);
  await page.getByRole("heading", { name: "recipe-review takes no calls" }).waitFor();
  await page.getByRole("link", { name: "Call", exact: true }).click();
  await eventually(() => textsOf(page, "select option")).toEqual(["bank, version 4"]);
}, 180_000);
