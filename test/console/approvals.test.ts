import { defineFlow, text } from "ringfence";
import { describe, expect, test } from "vitest";
import { assign } from "xstate";
import { CallPage } from "./call-page.ts";
import { eventually, expectUsable, textsOf } from "./console-page.ts";
import { desk, refundCall, sharedBrowser } from "./desk.ts";

const browser = sharedBrowser();
const button = (page, name) => page.getByRole("button", { name, exact: true });

const payee = defineFlow({
  name: "payee",
  context: { name: "" },
  actions: { NAME: { params: { name: text() } } },
  machine: {
    initial: "asking",
    on: { NAME: { target: ".waiting", actions: assign({ name: ({ event }) => event.name }) } },
    states: {
      asking: {},
      waiting: {
        meta: { approval: { title: "Pay {name}", show: ["name"] } },
        on: { "operator.approved": "paid", "operator.denied": "refused" },
      },
      paid: { type: "final" },
      refused: { type: "final" },
    },
  },
});

async function decisionsIn(it, { id }) {
  const journal = await it.server.runtime.store.journal(id);
  return journal.flatMap(({ input }) =>
    input.kind === "decision" ? [[input.decision, input.operator, input.note]] : [],
  );
}

async function asking(it, name) {
  const call = await it.ring("payee");
  await call.say("NAME", { name });
  return call;
}

describe("the inbox", { timeout: 180_000 }, () => {
  test("shows exactly what is asked, and an operator approves it with a note by keyboard", async () => {
    const it = await desk(browser());
    const page = await it.open(undefined, await it.operator("duty-manager", ["approve"]));
    await page.getByText("Nothing is waiting for you").waitFor();
    expect(await textsOf(page, ".masthead nav a")).toEqual(["Approvals"]);
    await expectUsable(page, "approvals-empty");

    const call = await refundCall(it);
    await page.getByRole("heading", { name: "Refund $120.00 for order 2345" }).waitFor();
    const { details, digest } = await it.api("GET", `/approvals/${call.id}`);
    expect(await textsOf(page, ".request-details dd")).toEqual(Object.values(details).map(String));
    expect(await page.locator(".request").textContent()).toContain(digest.slice(0, 12));
    await page.getByLabel("Note").fill("The photo shows the damage.");
    await expectUsable(page, "approvals");
    await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");

    await page.getByText("Approved by duty-manager.").waitFor();
    await page.getByText("Nothing else is waiting").waitFor();
    expect(await decisionsIn(it, call)).toEqual([
      ["approved", "duty-manager", "The photo shows the damage."],
    ]);
    await eventually(() => call.run.view.status).toBe("done");
  });

  test("keeps a caller's words as text, denies, and moves on only when asked", async () => {
    const it = await desk(browser(), { flow: payee });
    const [first, second] = [await asking(it, "<img src=x> <b>Co</b>"), await asking(it, "Second")];
    const page = await it.open("/approvals", await it.operator("duty-manager", ["approve"]));
    await page.getByRole("heading", { name: "Pay <img src=x> <b>Co</b>" }).waitFor();
    expect(await page.locator("main img, main b").count()).toBe(0);

    await button(page, "Deny").dblclick();
    await page.getByRole("link", { name: "Next request" }).press("Enter");
    await page.getByRole("heading", { name: "Pay Second" }).waitFor();
    expect(await decisionsIn(it, first)).toEqual([["denied", "duty-manager", ""]]);
    expect(await decisionsIn(it, second)).toEqual([]);
  });

  test("never lets a changed request take the place of the one being read", async () => {
    const it = await desk(browser(), { flow: payee });
    const call = await asking(it, "Landlord");
    const page = await it.open("/approvals", await it.operator("duty-manager", ["approve"]));
    await button(page, "Approve").waitFor();
    await page.getByLabel("Note").fill("Checked the lease.");
    await call.say("NAME", { name: "Stranger" });

    await page.getByText("This request has changed since you opened it.").waitFor();
    expect(await textsOf(page, ".request h2")).toEqual(["Pay Landlord"]);
    expect(await button(page, "Approve").count()).toBe(0);
    await button(page, "Show this run's new request").click();
    await page.getByRole("heading", { name: "Pay Stranger" }).waitFor();
    expect(await page.getByLabel("Note").inputValue()).toBe("Checked the lease.");

    // The change comes before the page has looked again.
    await page.route("**/approve", async (route) => {
      await call.say("NAME", { name: "Thief" });
      await route.continue();
    });
    await button(page, "Approve").click();
    await page.getByRole("alert").getByText("The request has changed").waitFor();
    expect(call.run.view.state).toBe("waiting");
  });

  test("is only read with the right to view", async () => {
    const it = await desk(browser(), { flow: payee });
    await asking(it, "Landlord");
    const page = await it.open("/approvals", await it.operator("auditor", ["view"]));

    await page.getByText('auditor may not decide this: it needs the permission "approve".').waitFor();
    expect(await button(page, "Approve").count()).toBe(0);
    await page.getByRole("link", { name: "Call" }).first().click();
    await page.getByText("Placing a call needs the right to administer.").waitFor();
    expect(await button(page, "Call").isDisabled()).toBe(true);
  });

  test("lets a developer approve their own call under a name, while it holds in the same tab", async () => {
    const it = await desk(browser());
    const page = await it.open();
    const tab = new CallPage(page);
    await page.getByLabel("Flow").selectOption("refund");
    await page.getByRole("heading", { name: "Maple Home" }).waitFor();
    await tab.button("Call").click();
    for (const [state, answer] of [
      ["askingOrder", "2345"],
      ["askingZip", "94107"],
      ["askingReason", "damaged"],
    ]) {
      await tab.reaches(state);
      await tab.type(answer);
    }
    await page.getByRole("link", { name: "Approvals 1 waiting" }).click();
    await page.getByLabel("The operator's name").fill("Not A Name");
    await page.keyboard.press("Enter");
    await page.getByRole("alert").getByText("lower-case").waitFor();
    await expectUsable(page, "approvals-admin");
    await page.getByLabel("The operator's name").fill("developer");
    await page.keyboard.press("Enter");
    await button(page, "Approve").click();
    await page.getByText("Approved by developer.").waitFor();

    await page.getByRole("link", { name: /^Call/ }).click();
    await tab.reaches("paid");
    expect(await tab.texts(".caller .words")).toEqual(["2345", "94107", "damaged"]);
  });
});
