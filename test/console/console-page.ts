import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import { expect, onTestFinished } from "vitest";

/** This bounds a hang. */
export const PATIENCE_MS = 50_000;
export const LAPTOP = { width: 1440, height: 900 };
export const PHONE = { width: 390, height: 844 };

const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

/** A new tab, which fails the test if the page throws, breaks the content security policy, or asks another host. */
export async function newTab(browser: Browser, options: BrowserContextOptions = {}): Promise<Page> {
  const page = await browser.newPage({ reducedMotion: "reduce", viewport: LAPTOP, ...options });
  const faults: string[] = [];
  const hosts = new Set<string>();
  page.setDefaultTimeout(PATIENCE_MS);
  page.on("pageerror", ({ message }) => faults.push(message));
  page.on("console", (line) => /Content.Security.Policy/i.test(line.text()) && faults.push(line.text()));
  page.on("request", (request) => hosts.add(new URL(request.url()).hostname));
  onTestFinished(async () => {
    await page.close();
    expect(faults).toEqual([]);
    expect([...hosts].filter(Boolean).length, `Asked ${[...hosts]}`).toBeLessThanOrEqual(1);
  });
  return page;
}

/** `route` is what follows the `#`, such as `/runs`. */
export async function openConsole(page: Page, url: string, token: string, route?: string): Promise<void> {
  await page.goto(`${url}/#token=${token}`);
  await page.getByRole("navigation", { name: "Pages" }).waitFor();
  if (route) await page.goto(`${url}/#${route}`);
}

export const eventually = (read) => expect.poll(read, { timeout: PATIENCE_MS });

export function textsOf(page: Page, selector: string): Promise<string[]> {
  return page.locator(selector).allTextContents();
}

/** Those that are lit on the chart, outermost first. */
export function activeStates(page: Page): Promise<string[]> {
  return page.locator(".box.active").evaluateAll((boxes) => boxes.map((box) => box.dataset.state));
}

export async function axeFaults(page: Page): Promise<string[]> {
  if (!(await page.evaluate("'axe' in window"))) await page.evaluate(AXE);
  const { violations } = await page.evaluate("axe.run({ resultTypes: ['violations'] })");
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html}\n${failureSummary}`));
}

/**
 * In light and dark, at laptop and phone width: axe finds nothing serious, and nothing sticks out sideways.
 * With SHOTS set to a folder, it also saves a picture of each under `name`.
 */
export async function expectUsable(page: Page, name: string): Promise<void> {
  for (const [width, size] of Object.entries({ phone: PHONE, laptop: LAPTOP })) {
    await page.setViewportSize(size);
    for (const colorScheme of ["dark", "light"] as const) {
      await page.emulateMedia({ colorScheme });
      await page.locator(`html[data-theme=${colorScheme}]`).waitFor();
      const path = process.env.SHOTS && `${process.env.SHOTS}/${name}-${width}-${colorScheme}.png`;
      if (path) await page.screenshot({ path, fullPage: true });
      expect(await axeFaults(page), `${name}, ${width}, ${colorScheme}`).toEqual([]);
    }
    const overhang = await page.evaluate(() =>
      Math.max(
        ...Array.from(document.querySelectorAll("html, main"), (it) => it.scrollWidth - it.clientWidth),
      ),
    );
    expect(overhang, `${name} is wider than a ${width}`).toBe(0);
  }
}
