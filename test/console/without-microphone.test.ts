import type { Browser } from "playwright-core";
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import type { RunningServer } from "../../src/server/server.ts";
import { startBank, TOKEN } from "./bank-server.ts";
import { CallPage } from "./call-page.ts";
import { launchChromium } from "./chromium.ts";
import { eventually, newTab, PATIENCE_MS } from "./console-page.ts";

/** Chromium maps it to loopback, but does not count it as a secure context. */
const INSECURE_HOST = "insecure.test";
/** It can hold any four digits. */
const RANDOM_ID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/g;

let server: RunningServer;
let browser: Browser;

beforeAll(async () => {
  browser = await launchChromium([
    "--use-fake-device-for-media-stream",
    "--use-fake-ui-for-media-stream=deny",
    "--no-proxy-server",
    `--host-resolver-rules=MAP ${INSECURE_HOST} 127.0.0.1`,
  ]);
  server = await startBank({ MAX_CALLS: "1" });
});
afterAll(() => Promise.all([browser?.close(), server?.close()]));
afterEach(async () => {
  for (const context of browser.contexts())
    for (const page of context.pages()) await page.goto("about:blank");
  await server.calls.finished();
});

async function call(url = server.url): Promise<CallPage> {
  const tab = new CallPage(await newTab(browser));
  await tab.open(url);
  await tab.button("Call").click();
  return tab;
}

async function textOutsideDemo({ page }: CallPage): Promise<string> {
  return page.evaluate(() => {
    const copy = document.body.cloneNode(true) as HTMLElement;
    // The demo card tells the PIN on purpose, and a random id or a coordinate can hold any four digits.
    for (const part of copy.querySelectorAll("#demo, #run-id, svg")) part.remove();
    return copy.innerHTML + Array.from(document.querySelectorAll("input"), ({ value }) => value).join();
  });
}

describe("a call", { timeout: 120_000 }, () => {
  test("goes on by keypad and typing when the microphone is denied, and never shows the PIN", async () => {
    const tab = await call();
    await tab.shows("The microphone is blocked.");
    await tab.reaches("awaitingId");
    await tab.press("123456#");
    await tab.reaches("awaitingPin");
    await tab.page.keyboard.type("4321#");
    await tab.reaches("selectingAccount");
    await tab.type("savings");
    await tab.shows('account: "savings"');

    expect(await tab.texts(".caller .words")).toEqual(["123456", "(secret)", "savings"]);
    expect(await tab.texts(".source")).toEqual(
      ["keypad", "keypad", "model"].map((source) => `${source} · take_action`),
    );
    await eventually(() => tab.texts("#actions ins")).toContain("SUBMIT_AMOUNT");
    expect(await tab.texts("#lookups li")).toContain("getAccounts");
    expect((await textOutsideDemo(tab)).replace(RANDOM_ID, "")).not.toContain("4321");
  });

  test("asks for a secret on the keypad, and sends one that is typed as keys", async () => {
    const tab = await call();
    await tab.field.click();
    await tab.page.keyboard.type("123456\n");
    await tab.shows("Do not say it: use the keypad.");
    expect(await tab.field.getAttribute("type")).toBe("password");
    await tab.type("4321");
    // The customer may be ringing back after another test's call.
    await tab.reaches("signedIn");

    expect(await tab.field.getAttribute("type")).toBe("text");
    expect(await tab.texts("#secret-notice")).toEqual([""]);
    expect(await tab.texts(".caller .who")).toEqual(["You typed", "You keyed"]);
    expect((await textOutsideDemo(tab)).replace(RANDOM_ID, "")).not.toContain("4321");
  });

  test("is never sent a PIN back, however it was entered", async () => {
    const tab = new CallPage(await newTab(browser));
    const received: string[] = [];
    tab.page.on("websocket", (socket) =>
      socket.on("framereceived", ({ payload }) => received.push(`${payload}`)),
    );
    await tab.open(server.url);
    await tab.button("Call").click();
    await tab.press("123456#");
    await tab.listensAfter("PIN");
    await tab.untilAnswered(() => tab.type("it is 7391"));
    await tab.press("7391#");
    await tab.shows("do not match");

    const frames = received.filter((frame) => !frame.includes('"event":"media"')).join();
    expect(frames).toContain("SUBMIT_PIN");
    for (const text of [frames, await textOutsideDemo(tab)])
      expect(text.replace(RANDOM_ID, "")).not.toMatch(/7\W?3\W?9\W?1/);
  });

  test("says that the caller cancelled", async () => {
    const tab = await call();
    await tab.type("cancel");
    await tab.page.locator("#activity", { hasText: "Call ended" }).waitFor();

    expect(await tab.texts("#ending")).toEqual(["Call ended. You asked to stop."]);
  });

  test("shows why an action was refused", async () => {
    const tab = await call();
    await tab.press("12#");
    await tab.shows("invalid_params");

    expect(await tab.texts(".verdict")).toEqual(["Refused"]);
    expect(await tab.texts(".refusal")).toEqual([expect.stringContaining("digits")]);
    expect(await tab.texts("#path li")).toEqual(["awaitingId"]);
  });

  test("keeps the caller's markup as text", async () => {
    const markup = "<img src=x><b>bold</b>";
    const tab = await call();
    await tab.type(markup);
    await tab.shows(markup);

    expect(await tab.page.locator("main img, main b").count()).toBe(0);
  });

  test("after a hang-up is a new run on a clean page", async () => {
    const tab = await call();
    await tab.press("123456#");
    await tab.shows("Accepted");
    const firstRun = await tab.texts("#run-id");
    await tab.button("Hang up").click();
    await tab.shows("You hung up.");
    await server.calls.finished();

    await tab.button("Call").click();
    await tab.reaches("awaitingId");
    expect(await tab.texts("#run-id")).not.toEqual(firstRun);
    expect(await tab.texts("#path li")).toEqual(["awaitingId"]);
    expect(await tab.texts(".tool-call, .caller")).toEqual([]);
  });

  test("can go on without waiting for the microphone prompt", async () => {
    const tab = new CallPage(await newTab(browser));
    await tab.page.addInitScript(() => {
      if (isSecureContext) navigator.mediaDevices.getUserMedia = () => new Promise(() => {});
    });
    await tab.open(server.url);
    await tab.button("Call").click();
    await tab.button("Call without the microphone").click();
    await tab.reaches("awaitingId");
  });

  test("from a page that is not a secure context says so, and still plays and echoes marks", async () => {
    const tab = new CallPage(await newTab(browser));
    const sent: string[] = [];
    tab.page.on("websocket", (socket) => socket.on("framesent", ({ payload }) => sent.push(`${payload}`)));
    await tab.open(`http://${INSECURE_HOST}:${new URL(server.url).port}`);
    await tab.button("Call").click();

    await tab.shows("only on https or localhost");
    await expect.poll(() => sent.join(), { timeout: PATIENCE_MS }).toContain('"event":"mark"');
  });

  test("is not placed when the server is full", async () => {
    await (await call()).reaches("awaitingId");
    const second = await call();

    await second.shows("MAX_CALLS");
    expect(await second.button("Call").isEnabled()).toBe(true);
  });

  test("says which voice took over when the first one failed", async () => {
    // The other server has no such route, so it stands in for an OpenAI that refuses.
    const failing = await startBank({
      OPENAI_API_KEY: "not-a-key",
      OPENAI_BASE_URL: `${server.url}/v1`,
      OPENAI_REALTIME_URL: `${server.url.replace("http", "ws")}/v1/realtime`,
      SPEAKER: "local",
    });
    onTestFinished(() => failing.close());
    const tab = await call(failing.url);

    await tab.shows("The server fell back to the local engine.");
    await tab.shows("Headphones help.");
  });

  test("says so when the server stops", async () => {
    const stopping = await startBank();
    onTestFinished(() => stopping.close());
    const tab = await call(stopping.url);
    await tab.reaches("awaitingId");
    await stopping.close();

    await tab.shows("The server was stopped.");
  });
});

describe("signing in", () => {
  test("with no token, the page says to open the printed link, and takes a pasted one", async () => {
    const page = await newTab(browser);
    await page.goto(server.url);
    await page.getByRole("heading", { name: "Open the link that the server printed" }).waitFor();
    expect(await page.getByRole("button", { name: "Call" }).count()).toBe(0);

    await page.getByLabel("paste the link or token").fill(`${server.url}/#token=${TOKEN}`);
    await page.keyboard.press("Enter");
    await page.getByRole("heading", { name: "Maple Bank" }).waitFor();
  });

  test("a wrong token is explained, and the right link then works in the same tab", async () => {
    const page = await newTab(browser);
    await page.goto(`${server.url}/#token=wrong`);
    await page.getByText("did not accept that token").waitFor();

    await page.goto(`${server.url}/#token=${TOKEN}`);
    await page.getByRole("heading", { name: "Maple Bank" }).waitFor();
  });

  test("the token leaves the address bar and outlasts a reload", async () => {
    const page = await newTab(browser);
    await page.goto(`${server.url}/#token=${TOKEN}`);
    await page.getByRole("heading", { name: "Maple Bank" }).waitFor();
    expect(await page.evaluate(() => location.href)).toBe(`${server.url}/`);

    await page.reload();
    await page.getByRole("heading", { name: "Maple Bank" }).waitFor();
  });
});
