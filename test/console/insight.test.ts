import { describe, expect, test } from "vitest";
import bank from "../../machines/bank/flow.ts";
import { act, rig } from "../support/rig.ts";
import { eventually, expectUsable, newTab, openConsole, textsOf } from "./console-page.ts";
import { bankCall, desk, sharedBrowser } from "./desk.ts";

const browser = sharedBrowser();

/** Each figure on the chart, by the state or the event that it is drawn on. */
function figures(page) {
  return page
    .locator(".badge")
    .evaluateAll((badges) => Object.fromEntries(badges.map((it) => [it.dataset.on, it.textContent])));
}

describe("insight", { timeout: 180_000 }, () => {
  test("draws where callers leave, how long they stay and what fails", async () => {
    const it = await desk(browser());
    const page = await it.open("/insight");
    await page.getByText("No runs of bank in this period").waitFor();

    for (const turns of [7, 7, 7, 7, 1, 1, 1, 3, 5, 5]) await (await bankCall(it, turns)).hangUp();
    const mumbler = await bankCall(it, 0);
    for (const id of ["12", "1"]) await mumbler.say("SUBMIT_ID", { id });
    await mumbler.hangUp();
    await page.reload();

    await eventually(() => figures(page)).toEqual({
      awaitingId: "1 left",
      awaitingPin: "3 left",
      "signedIn.enteringAmount": "1 left",
      "signedIn.terms": "2 left",
    });
    expect((await textsOf(page, ".totals strong")).slice(0, 3)).toEqual(["11", "36%", "64%"]);
    await expectUsable(page, "insight");

    await page.getByRole("radio", { name: "Drop-out" }).press("ArrowRight");
    await eventually(() => figures(page)).toMatchObject({
      awaitingId: "4.0 s",
      "signedIn.enteringAmount": "9.0 s",
    });
    await expectUsable(page, "insight-time");
    await page.getByRole("radio", { name: "Failures" }).check();
    await eventually(() => figures(page)).toEqual({ SUBMIT_ID: "2 failed" });
    await page.getByText("invalid_params, in 17% of 12 tries").waitFor();
    await expectUsable(page, "insight-failures");
    await page.getByRole("radio", { name: "Cost" }).check();
    await page.getByText("No tokens were used.").waitFor();

    await page.getByRole("radio", { name: "Drop-out" }).check();
    await page.getByRole("link", { name: "See runs that ended in awaitingPin" }).click();
    await eventually(() => textsOf(page, ".run-table .state-name")).toEqual(Array(3).fill("awaitingPin"));
    expect(page.url()).toContain("since=");
    await page.getByLabel("Flow").selectOption("All flows");
    await eventually(() => page.locator(".run-table tbody tr").count()).toBe(11);
  });

  test("draws the cost of a hosted model on the states that it was spent in, and the run shows the same sum", async () => {
    const it = await rig(bank);
    const call = await it.answered();
    await call.turn("123456", [act("SUBMIT_ID", { id: "123456" })]);
    await call.phone.hangUp();
    await it.server.calls.finished();
    const rows = await it.db.query(
      "select state, sum(micros)::int as micros from ringfence_usage group by state",
    );
    const dollars = (micros) => `$${(micros / 1e6).toFixed(4)}`;
    const sum = rows.reduce((all, { micros }) => all + micros, 0);
    expect(sum).toBeGreaterThan(0);

    const page = await newTab(browser());
    await openConsole(page, it.server.url, it.server.adminToken, "/insight/bank?show=cost&days=all");
    await eventually(() => figures(page)).toEqual(
      Object.fromEntries(rows.map(({ state, micros }) => [state, dollars(micros)])),
    );
    await expectUsable(page, "insight-cost");

    await page.goto(`${it.server.url}/#/runs/${call.events("started")[0].runId}`);
    await page.getByRole("radio", { name: "Cost" }).check();
    await eventually(() => textsOf(page, ".evidence strong")).toEqual([dollars(sum)]);
  });
});
