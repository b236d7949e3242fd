import type { Locator, Page } from "playwright-core";
import { TOKEN } from "./bank-server.ts";

/** The Call page, as a person uses it. */
export class CallPage {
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
