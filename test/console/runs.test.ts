import { readFile } from "node:fs/promises";
import { describe, expect, test } from "vitest";
import { CallPage } from "./call-page.ts";
import { activeStates, eventually, expectUsable, textsOf } from "./console-page.ts";
import { bankCall, desk, refundCall, sharedBrowser } from "./desk.ts";

const browser = sharedBrowser();
const ids = (page) => textsOf(page, ".run-table tbody th");
const short = (...calls) => calls.map(({ id }) => id.slice(0, 8));
const button = (page, name) => page.getByRole("button", { name });

describe("the list", { timeout: 180_000 }, () => {
  test("starts empty, shows calls as they come, and is searched and filtered", async () => {
    const it = await desk(browser());
    const page = await it.open("/runs");
    await page.getByText("No runs yet").waitFor();
    await expectUsable(page, "runs-empty");

    const done = await bankCall(it, 7);
    await done.hangUp("flow_finished");
    const left = await bankCall(it, 3, "+12025550199");
    await left.hangUp();
    const holding = await refundCall(it);
    await eventually(() => ids(page)).toEqual(short(holding, left, done));
    await eventually(() => textsOf(page, ".status")).toEqual(["Live", "Abandoned", "Done"]);
    await expectUsable(page, "runs");

    const search = page.getByLabel("Search runs");
    for (const [text, found] of [
      ["+1 (202) 555-0199", left],
      [done.id.slice(0, 8), done],
      ["enteringAmount", left],
    ]) {
      await search.fill(text);
      await eventually(() => ids(page)).toEqual(short(found));
    }
    await search.fill("<b>nothing</b>");
    await page.getByRole("link", { name: "Show all runs" }).click();
    await eventually(() => search.inputValue()).toBe("");

    await page.getByLabel("Status").selectOption("Live");
    await eventually(() => ids(page)).toEqual(short(holding));
    await page.getByLabel("Status").selectOption("Any status");
    await page.getByLabel("Flow").selectOption("bank");
    await page.reload();
    await eventually(() => ids(page)).toEqual(short(left, done));
    await page.getByLabel("To", { exact: true }).fill("2020-01-01");
    await page.getByText("No run matches").waitFor();
  });

  test("turns pages with no run twice or left out", async () => {
    const it = await desk(browser());
    const calls = [];
    for (let count = 0; count < 104; count++) {
      calls.unshift(await it.ring("bank"));
      await calls[0].hangUp();
    }
    const page = await it.open("/runs");
    const shows = (from) => eventually(() => ids(page)).toEqual(short(...calls.slice(from, from + 50)));

    await shows(0);
    for (const [way, from] of [
      ["Older", 50],
      ["Older", 100],
      ["Newer", 50],
      ["Newer", 0],
    ]) {
      await button(page, way).press("Enter");
      await shows(from);
      expect(await button(page, "Older").isDisabled()).toBe(from === 100);
    }
  });

  test("says what to do while the server is away, and keeps what it had", async () => {
    const it = await desk(browser());
    const call = await it.ring("bank");
    const page = await it.open();
    await page.route("**/api/runs?*", (route) => route.abort());
    await page.getByRole("link", { name: "Runs" }).click();
    await page.getByText("Check that it is still running").waitFor();
    await expectUsable(page, "runs-failed");

    await page.unrouteAll();
    await eventually(() => ids(page)).toEqual(short(call));
    await page.route("**/api/runs?*", (route) => route.abort());
    await page.getByText("This may be out of date").waitFor();
    expect(await ids(page)).toEqual(short(call));
  });
});

describe("a run", { timeout: 180_000 }, () => {
  test("is scrubbed through with the chart following, and shows its consents and effects", async () => {
    const it = await desk(browser());
    const call = await bankCall(it, 3);
    await call.say("SUBMIT_AMOUNT", { amount: "plenty" });
    await call.say("SUBMIT_AMOUNT", { amount: "forty dollars" });
    for (const action of ["CONFIRM", "ACCEPT_TERMS"]) await call.agree(action);
    await call.say("COMPLETE");
    await call.hangUp("flow_finished");
    const page = await it.open("/runs");
    await page.getByRole("link", { name: short(call)[0] }).click();
    await eventually(() => activeStates(page)).toEqual(["done"]);

    const slider = page.getByRole("slider", { name: "Step" });
    await slider.press("Home");
    await eventually(() => activeStates(page)).toEqual(["awaitingId"]);
    await slider.press("ArrowRight");
    await eventually(() => activeStates(page)).toEqual(["awaitingPin"]);
    expect(await textsOf(page, ".label.taken text")).toEqual(["SUBMIT_ID"]);
    await page.getByRole("listbox", { name: "Steps" }).press("ArrowDown");
    await eventually(() => textsOf(page, "[role=option][aria-selected=true] strong")).toEqual(["SUBMIT_PIN"]);

    await page.getByRole("option", { name: /invalid_params/ }).click();
    await page.locator(".step-details .notice").getByText("invalid_params").waitFor();

    const terms = page.locator(".consent", { hasText: "ACCEPT_TERMS" });
    expect(await terms.textContent()).toMatch(
      /fee.*To its end, for 3\.0 s.*Key1, 400 ms after the end.*Allowstransfer/,
    );
    await terms.getByRole("button").first().click();
    await eventually(() => activeStates(page)).toEqual(["signedIn", "signedIn.transferring"]);
    await eventually(() => page.url()).toContain(`?step=${await page.getByRole("slider").inputValue()}`);
    await page.reload();
    await eventually(() => activeStates(page)).toEqual(["signedIn", "signedIn.transferring"]);
    await expectUsable(page, "run");

    await page.getByRole("radio", { name: /Effects/ }).check();
    expect(await textsOf(page, ".effect > .row > code")).toEqual(
      expect.arrayContaining(["signIn", "transfer (send)"]),
    );
    await page.getByRole("radio", { name: "Context" }).check();
    expect(await page.locator(".step-details").textContent()).toContain("4000");
    await expectUsable(page, "run-effects");
  });

  test("that is live is followed, until a step is held", async () => {
    const it = await desk(browser());
    const call = await bankCall(it, 0, "<img src=x>\u202e");
    const page = await it.open(`/runs/${call.id}`);
    await eventually(() => activeStates(page)).toEqual(["awaitingId"]);
    await call.say("SUBMIT_ID", { id: "123456" });
    await eventually(() => activeStates(page)).toEqual(["awaitingPin"]);

    await page.getByText("<img src=x>⟨U+202E⟩").waitFor();
    await button(page, "Step back").click();
    await call.hangUp();
    await eventually(() => textsOf(page, ".status")).toEqual(["Abandoned"]);
    expect(await activeStates(page)).toEqual(["awaitingId"]);
  });

  test("is forked from a step into a browser call, and no money moves again", async () => {
    const it = await desk(browser());
    const call = await bankCall(it, 7);
    await call.hangUp("flow_finished");
    const page = await it.open(`/runs/${call.id}`);
    await button(page, /Fork from step/).click();
    await page.getByText("No call can go on from this step").waitFor();
    await page.keyboard.press("Escape");

    await page.getByRole("option", { name: /SELECT_ACCOUNT/ }).click();
    await button(page, /Fork from step/).click();
    await expectUsable(page, "fork");
    await button(page, "Fork and call").click();
    const tab = new CallPage(page);
    await tab.reaches("enteringAmount");
    await tab.type("forty dollars");
    await tab.listensAfter("$40.00");
    await tab.untilAnswered(() => tab.press("1"));
    await tab.press("1");
    await tab.reaches("transferred");
    await tab.button("Hang up").click();
    await page.getByRole("link", { name: "Open this run" }).click();

    await page.getByText("Effects off", { exact: true }).waitFor();
    await page.getByRole("link", { name: `Fork of ${short(call)}` }).waitFor();
    const credits = await it.server.db.query(
      "select cents::int from bank_ledger where account_id = 'outgoing'",
    );
    expect(credits).toEqual([{ cents: 4000 }]);
  });

  test("is not forked with real effects when the server has no room for its call", async () => {
    const it = await desk(browser(), { env: { MAX_CALLS: "1" } });
    const call = await bankCall(it, 7);
    await call.hangUp("flow_finished");
    const other = new CallPage(await it.open());
    await other.button("Call").click();
    await other.reaches("awaitingId");
    const page = await it.open(`/runs/${call.id}`);
    await page.getByRole("option", { name: /ACCEPT_TERMS/ }).click();
    await button(page, /Fork from step/).click();
    await page.getByLabel("Run its effects for real").check();
    await page.getByText("it runs transfer (hold) again").waitFor();
    await button(page, "Fork and call").click();

    await page.getByText("MAX_CALLS").waitFor();
    expect(await it.server.db.query("select from ringfence_runs where forked_from is not null")).toEqual([]);
  });

  test("shows what was approved", async () => {
    const it = await desk(browser());
    const call = await refundCall(it);
    const { digest } = await it.api("GET", `/approvals/${call.id}`);
    await it.api(
      "POST",
      `/approvals/${call.id}/approve`,
      { digest },
      await it.operator("duty-manager", ["approve"]),
    );
    const page = await it.open(`/runs/${call.id}`);
    await page.getByRole("option", { name: /Approved by duty-manager/ }).click();

    await page.locator(".step-details").getByText("Refund $120.00 for order 2345").waitFor();
    await page.locator(".step-details").getByText(digest.slice(0, 12)).waitFor();
  });

  test("is saved as a test", async () => {
    const it = await desk(browser());
    const call = await bankCall(it, 7);
    await call.hangUp("flow_finished");
    const page = await it.open(`/runs/${call.id}`);
    await button(page, "Save as a test").click();
    await button(page, "Download").waitFor();
    await expectUsable(page, "save-test");

    const [file] = await Promise.all([page.waitForEvent("download"), button(page, "Download").click()]);
    const saved = await it.api("GET", `/runs/${call.id}/test`);
    expect(saved.source).toContain('.agree("ACCEPT_TERMS"');
    expect([file.suggestedFilename(), await readFile(await file.path(), "utf8")]).toEqual([
      saved.fileName,
      saved.source,
    ]);
  });

  test("that does not exist says so", async () => {
    const page = await (await desk(browser())).open("/runs/0123");
    await page.getByRole("heading", { name: "There is no such run" }).waitFor();
  });
});
