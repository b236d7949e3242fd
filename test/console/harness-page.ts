import type { Browser, Locator, Page } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { TOKEN } from "./bank-server.ts";

/** This bounds a hang. */
export const PATIENCE_MS = 50_000;

/** A new tab, which fails the test if the page throws or breaks the content security policy. */
export async function newTab(browser: Browser): Promise<Page> {
  const page = await browser.newPage({ reducedMotion: "reduce" });
  const faults: string[] = [];
  page.setDefaultTimeout(PATIENCE_MS);
  page.on("pageerror", ({ message }) => faults.push(message));
  page.on("console", (line) => /Content.Security.Policy/i.test(line.text()) && faults.push(line.text()));
  onTestFinished(async () => {
    await page.close();
    expect(faults).toEqual([]);
  });
  return page;
}

/** The harness, as a person uses it. */
export class HarnessPage {
  readonly page: Page;

  constructor(page: Page) {
    this.page = page;
  }

  async open(url: string): Promise<void> {
    await this.page.goto(`${url}/#token=${TOKEN}`);
  }

  button(name: string): Locator {
    return this.page.getByRole("button", { name, exact: true });
  }

  get field(): Locator {
    return this.page.getByLabel("Type a turn");
  }

  async type(text: string): Promise<void> {
    await this.field.fill(text);
    await this.field.press("Enter");
  }

  async press(keys: string): Promise<void> {
    for (const key of keys) await this.button(key === "#" ? "Hash" : key).click();
  }

  async shows(text: string): Promise<void> {
    await this.page.getByText(text).first().waitFor();
  }

  async reaches(state: string): Promise<void> {
    await this.page.locator("#state", { hasText: state }).waitFor();
  }

  /** The agent has asked this, and its words have played to the end. */
  async listensAfter(question: string): Promise<void> {
    await this.page.locator(".turn.agent", { hasText: question }).first().waitFor();
    await this.page.locator("#activity", { hasText: "Listening" }).waitFor();
  }

  /** Takes a turn, and waits until the agent has replied in full. */
  async untilAnswered(turn: () => Promise<void>): Promise<void> {
    const replies = this.page.locator(".turn.agent");
    const before = await replies.count();
    await turn();
    await replies.nth(before).waitFor();
    await this.page.locator("#activity", { hasText: /Listening|Call ended/ }).waitFor();
  }

  state(): Promise<string | null> {
    return this.page.locator("#state").textContent();
  }

  texts(selector: string): Promise<string[]> {
    return this.page.locator(selector).allTextContents();
  }
}
