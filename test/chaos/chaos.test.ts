import { execFile } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PACKAGE_ROOT } from "../../src/host/package-files.ts";

// Above the run's own deadlines, which say what was being waited for.
const LIMIT_MS = 480_000;

const chaos = (...args) =>
  new Promise((resolve) => {
    const main = join(PACKAGE_ROOT, "scripts/chaos-run/main.ts");
    execFile(process.execPath, [main, ...args], { timeout: LIMIT_MS }, (error, stdout, stderr) =>
      resolve({ code: error ? error.code : 0, stdout, stderr }),
    );
  });

test("bank calls lose nothing and double nothing under one fault of each kind", {
  timeout: LIMIT_MS + 30_000,
}, async () => {
  const { code, stdout, stderr } = await chaos("--calls", "16", "--kills", "5", "--json");
  expect(stdout, stderr).not.toBe("");
  const report = JSON.parse(stdout);
  expect(
    report.checks.flatMap(({ problems }) => problems),
    stderr,
  ).toEqual([]);
  expect(report.faults).toEqual({
    kills: 5,
    "before step": 1,
    "after step": 1,
    "before effect": 1,
    "after effect": 1,
    random: 1,
    drain: 1,
    "database restart": 1,
  });
  expect(report.calls["resumed after a kill"]).toBeGreaterThan(0);
  expect(code).toBe(0);
});

test("a count that is no whole number is refused", async () => {
  expect(await chaos("--calls", "many")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("whole number"),
  });
});
