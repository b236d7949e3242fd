import { readFile } from "node:fs/promises";
import type { Browser, Locator, Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { readDefinition } from "../../src/data/index.ts";
import type { RunningServer } from "../../src/server/server.ts";
import { poll, unsound } from "../publishing/documents.ts";
import { apiOf } from "../publishing/node.ts";
import { startBank, TOKEN } from "./bank-server.ts";
import { CallPage } from "./call-page.ts";
import { launchChromium } from "./chromium.ts";
import { expectUsable, newTab, openConsole, PATIENCE_MS } from "./console-page.ts";

let server: RunningServer;
let browser: Browser;
let api: ReturnType<typeof apiOf>;

beforeAll(async () => {
  browser = await launchChromium([
    "--use-fake-device-for-media-stream",
    "--use-fake-ui-for-media-stream=deny",
  ]);
  server = await startBank();
  api = apiOf(server);
});
afterAll(() => Promise.all([browser?.close(), server?.close()]));

const button = (within: Page | Locator, name: string) => within.getByRole("button", { name, exact: true });
const field = (within: Page | Locator, name: string) => within.getByLabel(name, { exact: true });
const part = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
const rule = (page: Page, number: number) => page.getByRole("group", { name: `Rule ${number}`, exact: true });
const shows = (within: Page | Locator, text: string | RegExp) => within.getByText(text).first().waitFor();
const soon = <T>(read: () => Promise<T>) => expect.poll(read, { timeout: PATIENCE_MS });
const hasFocus = (it: Locator) => it.and(it.page().locator(":focus")).waitFor();
const latest = (name: string) => api.api(`/flows/${name}/versions/latest`);
const yamlIn = (page: Page) => field(page, "YAML").textContent();
const chosen = (select: Locator) => select.locator("option:checked").textContent();

/** What a screen reader says is wrong with a field. */
function problemAt(it: Locator): Promise<string | null | undefined> {
  return it.evaluate((at) => document.getElementById(at.getAttribute("aria-describedby") ?? "")?.textContent);
}

async function downloaded(page: Page, name: string): Promise<[string, string]> {
  const [file] = await Promise.all([page.waitForEvent("download"), button(page, name).click()]);
  return [file.suggestedFilename(), await readFile(await file.path(), "utf8")];
}

async function opened(route: string, token = TOKEN): Promise<Page> {
  const page = await newTab(browser);
  await openConsole(page, server.url, token, route);
  return page;
}

async function editing(document: { name: string }, token?: string): Promise<Page> {
  expect(await api.publish(document)).toMatchObject({ code: 201 });
  return opened(`/surveys/${document.name}`, token);
}

describe("the survey builder", { timeout: 240_000 }, () => {
  test("builds a survey with a skip rule, publishes it, calls it, and changes it", async () => {
    const page = await opened("/surveys");
    const [q1, q2, q3] = [1, 2, 3].map((number) => part(page, `Question ${number}`));
    await shows(page, "No survey is published yet");
    await page.getByRole("link", { name: "New survey" }).click();
    await button(page, "4 to fill in").waitFor();
    await expectUsable(page, "survey-new");
    await button(page, "Publish").click();
    await hasFocus(field(page, "Name"));
    await soon(() => problemAt(field(q1, "Question"))).toBe("The question is empty.");

    await field(page, "Title").fill("Clinic visit");
    await field(page, "Intro").fill("This is Maple Clinic.");
    await page.getByLabel("Ask word for word").check();
    await field(q1, "Question").fill("Were you seen on time?");
    await field(q1, "Choice 1").fill("On time");
    await field(q1, "Choice 2").fill("Late");
    await button(q1, "Other phrases for choice 2").click();
    await page.keyboard.type("I had to wait\n");
    await button(q1, "Other phrases for choice 2").click();
    await button(page, "Add a question").click();
    await page.keyboard.type("How many minutes did you wait?");
    await field(q2, "Number").check();
    await field(q2, "Highest number").fill("240");
    await button(page, "Add a question").click();
    await page.keyboard.type("What could we do better?");
    await field(q3, "Own words").check();
    await shows(part(page, "Chart"), "Q3 What could we do better?");
    await soon(() => yamlIn(page)).toContain("open: true");
    expect(await part(page, "Chart").getByText("On time", { exact: true }).count()).toBe(0);

    await button(page, "Add a rule").click();
    await hasFocus(field(rule(page, 1), "Question"));
    await field(rule(page, 1), "Answer").selectOption("On time");
    expect(await chosen(field(rule(page, 1), "Then"))).toBe("skip to Q3 · What could we do better?");
    await soon(() => yamlIn(page)).toContain("- Q1 = C1 => SKIP TO Q3");
    await part(page, "Chart").getByText("On time", { exact: true }).waitFor();

    await field(q1, "Choice 2").fill("on time!");
    await soon(() => problemAt(field(q1, "Choice 2"))).toBe('"on time!" sounds the same as choice 1.');
    await shows(page, "Last complete draft");
    expect(await yamlIn(page)).toContain("text: Late");
    await field(q1, "Choice 2").fill("Late");

    await page.reload();
    await page.getByRole("link", { name: "Surveys", exact: true }).click();
    await page.getByRole("link", { name: "Go on with it" }).click();
    await shows(part(page, "Chart"), "Q1 Were you seen on time?");
    await expectUsable(page, "survey-draft");
    await button(page, "Publish").click();
    await shows(page, "Version 1 is checked and published. You can call it from here.");
    await hasFocus(page.getByRole("link", { name: "Call it" }));
    expect(page.url()).toMatch(/#\/surveys\/clinic-visit$/);
    const { document } = await latest("clinic-visit");
    expect(document).toEqual({
      name: "clinic-visit",
      title: "Clinic visit",
      intro: "This is Maple Clinic.",
      verbatim: true,
      questions: [
        {
          text: "Were you seen on time?",
          choices: ["On time", { text: "Late", phrases: ["I had to wait"] }],
        },
        { text: "How many minutes did you wait?", number: { min: 0, max: 240 } },
        { text: "What could we do better?", open: true },
      ],
      rules: ["Q1 = C1 => SKIP TO Q3"],
    });
    const [file, yaml] = await downloaded(page, "Download");
    expect([file, readDefinition(yaml, file).document]).toEqual(["clinic-visit.yaml", document]);

    await page.getByRole("link", { name: "Call it" }).click();
    const call = new CallPage(page);
    await call.button("Call").click();
    await call.listensAfter("Were you seen on time?");
    await call.press("1");
    await call.listensAfter("What could we do better?");
    await call.press("9");
    await call.reaches("completed");
    await call.shows("Call ended");

    await page.getByRole("link", { name: "Surveys", exact: true }).click();
    await shows(page, "What could we do better?");
    await expectUsable(page, "survey-list");
    expect(await downloaded(page, "Answers as CSV")).toEqual([
      "clinic-visit-answers.csv",
      expect.stringContaining('"completed","","q2 q3","On time"'),
    ]);

    await page.getByRole("link", { name: "Edit" }).click();
    await button(q1, "Move choice 1 down").click();
    await button(page, "Add a rule").click();
    await field(rule(page, 2), "Question").selectOption("Q2 · How many minutes did you wait?");
    await field(rule(page, 2), "Comparison").selectOption("is at most");
    await field(rule(page, 2), "Number").fill("5");
    await field(rule(page, 2), "Then").selectOption("end the survey");
    await button(rule(page, 2), "Add a condition").click();
    await field(rule(page, 2), "Answer").selectOption("Late");
    await button(page, "Publish").click();
    await shows(page, "Version 2 is checked and published.");
    expect((await latest("clinic-visit")).document.rules).toEqual([
      "Q1 = C2 => SKIP TO Q3",
      "Q2 <= 5 AND Q1 = C1 => END",
    ]);
    await shows(part(page, "Chart"), "an answer, by rule 2");
    await expectUsable(page, "survey-published");
  });

  test("works by keyboard, and a rule follows what it names or needs mending", async () => {
    const page = await editing(poll("Milk?", { name: "keys" }));
    const [q1, q2] = [1, 2].map((number) => part(page, `Question ${number}`));
    const { keyboard } = page;

    await field(q1, "Choice 2").press("Enter");
    await hasFocus(field(q1, "Choice 3"));
    await keyboard.type("At times");
    await button(q1, "Move choice 3 up").press("Enter");
    await hasFocus(button(q1, "Move choice 2 up"));
    for (const _ of ["to the top", "and no further"]) await keyboard.press("Enter");
    await hasFocus(button(q1, "Move choice 1 up"));
    await button(page, "Move question 1 down").press("Enter");
    await hasFocus(button(page, "Move question 2 down"));
    await soon(() => yamlIn(page)).toContain("Q2 = C3 => SKIP TO Q3");

    await keyboard.press("Enter");
    await soon(() => problemAt(rule(page, 1))).toMatch(/only skip forwards/);
    await button(page, "Move question 3 up").press("Enter");

    await button(q2, "Remove choice 3").press("Enter");
    await hasFocus(field(q2, "Choice 2"));
    await shows(page, "Choice 3 is removed. Mend 1 rule.");
    await shows(rule(page, 1), "Needs mending");
    expect(await chosen(field(rule(page, 1), "Answer"))).toBe("Removed: No");
    await button(page, "Publish").press("Enter");
    await hasFocus(field(rule(page, 1), "Answer"));
    await expectUsable(page, "survey-mending");
    expect((await latest("keys")).version).toBe(1);

    await button(page, "Undo").press("Enter");
    await hasFocus(button(q2, "Remove choice 3"));
    expect(await chosen(field(rule(page, 1), "Answer"))).toBe("No");
    await button(page, "Remove question 3").press("Enter");
    await hasFocus(field(q2, "Question"));
    expect(await problemAt(field(rule(page, 1), "Then"))).toMatch(/skips to was removed/);

    await button(page, "Discard").press("Enter");
    await button(page, "Discard the draft").press("Enter");
    await hasFocus(field(page, "Title"));
    expect(await field(q1, "Question").inputValue()).toBe("Do you drink tea?");
  });

  test("keeps what it has no control for, and replaces another's version only when told to", async () => {
    const others = { name: "shared", persona: "Be brief.", demo: { z: "1", a: "2" } };
    const page = await editing(poll("Milk?", others));
    await field(part(page, "Question 3"), "Question").fill("<img src=x> & milk?");
    await api.publish(poll("Sugar?", others));

    await button(page, "Publish").click();
    await shows(page.getByRole("dialog"), "A newer version was published meanwhile");
    await expectUsable(page, "survey-rival");
    await button(page, "Keep editing").click();
    await hasFocus(button(page, "Publish"));
    await shows(page, /Version 2 was published by admin .* after this draft began/);
    expect((await latest("shared")).version).toBe(2);

    await page.route("**/api/flows?over=2", async (route) => {
      await shows(page, "Checking…");
      await api.publish(poll("Lemon?", others));
      await route.continue();
    });
    await button(page, "Publish").click();
    await button(page, "Replace version 2").click();
    await shows(page.getByRole("dialog"), "Replace version 3");
    expect((await latest("shared")).document).toEqual(poll("Lemon?", others));
    await button(page, "Replace version 3").click();
    await shows(page, "Version 4 is checked and published");
    expect((await latest("shared")).document).toEqual(poll("<img src=x> & milk?", others));
    await shows(part(page, "Chart"), "Q3 <img src=x> & milk?");
    expect(await page.locator("main img").count()).toBe(0);
  });

  test("says why a survey is not published, and keeps the draft", async () => {
    await api.publish({
      ...unsound("taken"),
      machine: { initial: "over", states: { over: { type: "final" } } },
      actions: {},
    });
    const page = await editing(poll("Milk?", { name: "refused" }));
    await field(page, "Name").fill("taken");
    await button(page, "Publish").click();
    await shows(page.getByRole("dialog"), "Another flow is named taken");
    await page.keyboard.press("Escape");

    await field(page, "Name").fill("bank");
    await button(page, "Publish").click();
    await shows(page, '"bank" is a TypeScript flow');

    // No survey that previews is known to be unsound, so the server is sent a flow that is.
    await page.route("**/api/flows?over=0", (route) =>
      route.continue({ postData: JSON.stringify(unsound()) }),
    );
    await button(page, "Publish").click();
    await shows(page.getByRole("alert").getByRole("listitem"), /lost/);

    await page.route("**/api/surveys/preview", (route) => route.abort(), { times: 1 });
    await field(page, "Name").fill("mended");
    await shows(page, "Out of date. The server does not answer.");
    await button(page, "Try again").click();
    await soon(() => yamlIn(page)).toContain("name: mended");

    for (const name of ["taken", "Nothing"]) {
      await page.goto(`${server.url}/#/surveys/${name}`);
      await shows(page, `No survey is published as ${name}`);
    }
  });

  test("still offers a draft whose survey the server no longer has, and passes over one that it cannot read", async () => {
    const page = await editing(poll("Milk?", { name: "lost" }));
    await field(page, "Title").fill("Left behind");
    await page.evaluate(() => {
      const { lost } = JSON.parse(localStorage["ringfence.survey-drafts"]);
      localStorage["ringfence.survey-drafts"] = JSON.stringify({ gone: lost, _new: { questions: 3 } });
    });
    await page.goto(`${server.url}/#/surveys`);
    await page.reload();
    await page.getByRole("link", { name: "Go on with it" }).click();

    expect(await field(page, "Title").inputValue()).toBe("Left behind");
  });

  test("lets one who may only view edit a draft, and says why Publish is off", async () => {
    const { token } = await api.api("/operators", { name: "vera", permissions: ["view"] });
    const page = await editing(poll("Milk?", { name: "viewed" }), token);
    await field(page, "Closing").fill("Thank you.");

    await soon(() => yamlIn(page)).toContain("closing: Thank you.");
    await page.setViewportSize({ width: 1280, height: 720 });
    expect(await page.locator("main").evaluate((it) => it.scrollWidth - it.clientWidth)).toBe(0);
    expect(await button(page, "Publish").isDisabled()).toBe(true);
    expect(await problemAt(button(page, "Publish"))).toMatch(/vera lacks the right to administer/);
  });
});
