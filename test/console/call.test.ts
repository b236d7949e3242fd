import { defineFlow } from "ringfence";
import { describe, expect, test } from "vitest";
import { systemClock } from "../../src/host/clock.ts";
import { briefingOf } from "../../src/membrane/briefing.ts";
import { serving } from "../reloading/serving.ts";
import { CallPage } from "./call-page.ts";
import { activeStates, eventually, expectUsable, newTab, openConsole, textsOf } from "./console-page.ts";
import { desk, sharedBrowser } from "./desk.ts";

const browser = sharedBrowser();

const order = defineFlow({
  name: "order",
  actions: { PAY: { key: "1" }, SHIP: { key: "2" } },
  machine: {
    initial: "open",
    states: {
      open: {
        type: "parallel",
        onDone: "closed",
        states: {
          payment: {
            initial: "due",
            states: { due: { meta: { say: "Pay?" }, on: { PAY: "paid" } }, paid: { type: "final" } },
          },
          parcel: {
            initial: "packed",
            states: { packed: { meta: { say: "Ship?" }, on: { SHIP: "sent" } }, sent: { type: "final" } },
          },
        },
      },
      closed: { type: "final", meta: { say: "Done." } },
    },
  },
});

const shop = (states) => `import { defineFlow } from "ringfence";
export default defineFlow({ name: "shop", limits: { silenceMs: 600_000 }, actions: { GO: { key: "1" } }, machine: { initial: "asking", states: { ${states} } } });`;

describe("the Call page", { timeout: 240_000 }, () => {
  test("lights the chart, and shows what the model sees and how long each turn took", async () => {
    const it = await desk(browser(), { clock: systemClock });
    const page = await it.open();
    const tab = new CallPage(page);
    await page.getByRole("img", { name: /states of bank/ }).waitFor();
    await expectUsable(page, "call-ready");

    await tab.button("Call").press("Enter");
    await eventually(() => activeStates(page)).toEqual(["awaitingId"]);
    await tab.listensAfter("customer number");
    await tab.untilAnswered(() => page.keyboard.type("123456"));
    expect(await activeStates(page)).toEqual(["awaitingPin"]);
    expect(await tab.texts(".label.taken text")).toEqual(["SUBMIT_ID"]);
    await tab.untilAnswered(() => page.keyboard.type("4321"));
    await tab.untilAnswered(() => tab.type("checking"));
    await tab.untilAnswered(() => tab.type("forty dollars"));
    await tab.listensAfter("$40.00");

    expect(await activeStates(page)).toEqual(["signedIn", "signedIn.confirming"]);
    expect(await tab.texts(".delay")).toEqual(Array(4).fill(expect.stringMatching(/after [\d.]+ m?s/)));
    expect(await tab.texts("#actions ins")).toContain("CONFIRM");
    expect(await tab.texts(".diff ins")).toContain("# Current step: signedIn.confirming");
    expect(await tab.texts(".diff del")).toContainEqual(expect.stringContaining("# Current step:"));
    await expectUsable(page, "call");

    const runId = (await page.locator("#run-id").getAttribute("href")).split("/").at(-1);
    const { instructions, tools } = await it.server.runtime.use(runId, async (run) => briefingOf(run.view));
    await page.getByRole("radio", { name: "Instructions" }).check();
    expect((await tab.texts(".diff > *")).map((line) => line.trim()).join("\n")).toBe(instructions);
    await page.getByRole("radio", { name: "Tools" }).check();
    expect(JSON.parse((await tab.texts(".diff > *")).join(""))).toEqual(tools);
    await page.getByRole("radio", { name: "The change" }).check();
    await tab.button("Earlier view").click();
    expect(await tab.texts(".diff ins")).not.toContain("# Current step: signedIn.confirming");
  });

  test("draws parallel regions inside their parent, and lights one state in each", async () => {
    const page = await (await desk(browser(), { flow: order })).open();
    const tab = new CallPage(page);
    await tab.button("Call").click();
    await tab.listensAfter("Ship?");
    await tab.press("2");

    await eventually(() => activeStates(page)).toEqual([
      "open",
      "open.payment",
      "open.payment.due",
      "open.parcel",
      "open.parcel.sent",
    ]);
    expect(await tab.texts(".label.taken text")).toEqual(["SHIP"]);
    expect(await tab.texts("#path li")).toEqual(["due + packed", "sent"]);
    const [outer, ...inner] = await page
      .locator(".box.active .face")
      .evaluateAll((faces) => faces.map((face) => face.getBoundingClientRect().toJSON()));
    for (const { left, right, top, bottom } of inner)
      expect([left > outer.left, right < outer.right, top > outer.top, bottom < outer.bottom]).not.toContain(
        false,
      );
    await expectUsable(page, "call-parallel");
  });

  test("chooses a flow, and opens its forms and guards on the chart", async () => {
    const page = await (await desk(browser())).open();
    await page.getByLabel("Flow").selectOption("clinic");
    await page.getByRole("img", { name: /states of clinic/ }).waitFor();
    const folded = await page.locator(".box").count();
    await expectUsable(page, "call-clinic");
    await page.getByRole("button", { name: "Inside forms" }).click();
    await eventually(() => page.locator(".box").count()).toBeGreaterThan(folded);

    await page.getByLabel("Flow").selectOption("refund");
    await page.getByRole("img", { name: /states of refund/ }).waitFor();
    const guards = async () => (await textsOf(page, ".label text")).filter((line) => line.includes("["));
    expect(await guards()).toEqual([]);
    await page.getByRole("button", { name: "Guards" }).click();
    await eventually(guards).not.toEqual([]);

    await page.getByRole("button", { name: "Show the whole chart" }).click();
    const overflow = (pane) => [pane.scrollWidth - pane.clientWidth, pane.scrollHeight - pane.clientHeight];
    await eventually(() => page.locator(".chart-pane").evaluate(overflow)).toEqual([0, 0]);
    await page.goto(page.url().replace("refund", "missing"));
    await page.getByRole("heading", { name: "This server has no flow named missing" }).waitFor();
  });

  test("shows an error in the flow's file, and gives the mended flow to the next call", async () => {
    const first =
      'asking: { meta: { say: "One?" }, on: { GO: "before" } }, before: { meta: { say: "Old." } }';
    const it = await serving({ "flow.ts": shop(first) }, ["flow.ts"]);
    const page = await newTab(browser());
    await openConsole(page, it.url, it.adminToken);
    const tab = new CallPage(page);
    await tab.button("Call").click();
    await tab.listensAfter("One?");

    await it.save("flow.ts", shop('asking: { on: { GO: "nowhere" } }'));
    await page.getByRole("alert").getByText("nowhere").waitFor();
    await expectUsable(page, "call-error");
    await it.save("flow.ts", shop(first.replaceAll("before", "after").replace("Old", "New")));
    await tab.shows("This call keeps the flow that it began with.");
    await tab.press("1");
    await eventually(() => activeStates(page)).toEqual(["before"]);

    await tab.button("Hang up").click();
    await tab.button("Call").press("Enter");
    await tab.listensAfter("One?");
    await tab.press("1");
    await tab.shows("New.");
    expect(await activeStates(page)).toEqual(["after"]);
  });

  test("records when asked to, and the recording plays beside the timeline", async () => {
    const it = await desk(browser(), { clock: systemClock });
    const page = await it.open();
    const tab = new CallPage(page);
    await tab.button("Call").click();
    await tab.reaches("awaitingId");
    await tab.button("Hang up").click();
    await page.getByRole("link", { name: "Open this run" }).click();
    await tab.shows("Not recorded");

    await page.getByRole("link", { name: "Call", exact: true }).click();
    await page.getByLabel("Record").check();
    await tab.button("Call").click();
    await tab.listensAfter("customer number");
    await tab.untilAnswered(() => tab.press("123456"));
    await tab.untilAnswered(() => tab.press("4321"));
    await tab.button("Hang up").click();
    await it.server.calls.finished();
    await page.getByRole("link", { name: "Open this run" }).click();
    await tab.shows("Silent for a secret at");
    const audio = page.locator("audio");
    await eventually(() => audio.evaluate((it) => it.duration)).toBeGreaterThan(3);

    await page.getByRole("option", { name: /SUBMIT_ID/ }).click();
    await eventually(() => audio.evaluate((it) => it.currentTime)).toBeGreaterThan(1);
    expect(await activeStates(page)).toEqual(["awaitingPin"]);
    await expectUsable(page, "run-recorded");
    await audio.evaluate((it) => Object.assign(it, { playbackRate: 4 }).play());
    await eventually(() => activeStates(page)).toContain("signedIn");
  });
});

test("signing out ends the call and forgets the token, and a right that is missing is named", async () => {
  const it = await desk(browser());
  const page = await it.open();
  const tab = new CallPage(page);
  await tab.button("Call").click();
  await tab.reaches("awaitingId");
  await tab.button("Dark theme").click();
  await tab.button("Sign out").click();
  await it.server.calls.finished();
  await page.reload();
  await page.getByRole("heading", { name: "Open the link that the server printed" }).waitFor();
  expect(await page.locator("html").getAttribute("data-theme")).toBe("dark");
  await page.evaluate(() => localStorage.clear());
  await page.reload();
  await expectUsable(page, "sign-in");

  await openConsole(page, it.server.url, await it.operator("approver", ["approve"]), "/runs");
  await page.getByRole("heading", { name: "Runs needs the right to view" }).waitFor();
  await it.api("DELETE", "/operators/approver");
  await tab.shows("did not accept that token");
}, 120_000);
