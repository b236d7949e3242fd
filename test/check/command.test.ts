import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PACKAGE_ROOT } from "../../src/host/package-files.ts";
import { ringfence } from "../support/command.ts";
import { scratchFolder } from "../support/scratch.ts";

const CODE = `
import { defineFlow, digits } from "ringfence";

export default defineFlow({
  name: "door",
  actions: { CODE: { params: { code: digits(3) } }, HELP: { key: "*" } },
  invariants: [{ name: "help opens no door", in: "outside", on: "HELP", leadsTo: ["outside"] }],
  machine: {
    initial: "outside",
    states: { outside: { on: { CODE: "inside", HELP: "inside" } }, inside: { type: "final" } },
  },
});`;

const DATA = `
name: door
actions: { CODE: { key: "1" }, HELP: { key: "2" } }
invariants: [{ name: help opens no door, in: outside, on: HELP, leadsTo: [outside] }]
machine:
  initial: outside
  states: { outside: { on: { CODE: "inside", HELP: "inside" } }, inside: { type: final } }
`;

function folderWith(files) {
  const cwd = scratchFolder();
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
  return cwd;
}

test.each([
  ["verify", []],
  ["reminder", []],
  ["refund", []],
  ["bank", []],
  ["survey", []],
  ["clinic", ["--detours", "0"]],
])("%s is sound", async (name, flags) => {
  const cwd = scratchFolder();
  const { code, stdout } = await ringfence(["check", name, ...flags], { cwd });

  expect(stdout).toMatch(/Covered +(\d+) of \1 states, (\d+) of \2 transitions, (\d+) of \3 actions/);
  expect(stdout).toContain(`✓ ${name} is sound within these bounds.`);
  expect(code).toBe(0);
  expect(existsSync(join(cwd, ".ringfence"))).toBe(false);
});

test("a flow is checked with the settings in .env", async () => {
  const cwd = folderWith({ ".env": "REMINDER_DESK=+15555550199\n" });
  const { search } = JSON.parse((await ringfence(["check", "reminder", "--json"], { cwd })).stdout);

  expect(search).toMatchObject({ complete: true, unused: [], states: { total: 6, missed: [] } });
});

test("refund is sound with a desk", async () => {
  const cwd = folderWith({ ".env": "REFUND_DESK=+14155550123\n" });
  const { findings, search } = JSON.parse((await ringfence(["check", "refund", "--json"], { cwd })).stdout);

  expect(findings).toEqual([]);
  expect(search).toMatchObject({ complete: true, unused: [] });
});

test("a search that is cut short exits with 1", async () => {
  const { code, stdout } = await ringfence(["check", "bank", "--max-configurations", "100"]);

  expect(stdout).toMatch(/proves nothing.*stopped at 100 configurations.*bank is not proved/s);
  expect(code).toBe(1);
});

test.each([
  [["nothing"], 'There is no flow "nothing"'],
  [["broken.ts"], "broken.ts does not load"],
  [["broken.yaml"], "broken.yaml:1:"],
  [["verify", "--detours", "-1"], "-1"],
  [["verify", "--save-tests", "broken.ts"], "must name a new .ts or .js file"],
])("check %j exits with 2", async (args, message) => {
  const cwd = folderWith({ "broken.ts": "export default {", "broken.yaml": "name: [" });

  expect(await ringfence(["check", ...args], { cwd })).toMatchObject({
    code: 2,
    stdout: "",
    stderr: expect.stringContaining(message),
  });
});

test.each([
  ["flow.ts", CODE],
  ["flow.yaml", DATA],
])("a test that is saved for %s fails until the flow is mended", async (file, source) => {
  const alias = { "ringfence/testing": "src/testing/index.ts", ringfence: "src/index.ts" };
  for (const name of Object.keys(alias)) alias[name] = join(PACKAGE_ROOT, alias[name]);
  const config = `export default ${JSON.stringify({ resolve: { alias }, cacheDir: "cache" })};`;
  const cwd = folderWith({ [file]: source, "vitest.config.mjs": config });
  mkdirSync(join(cwd, "test"));
  symlinkSync(join(PACKAGE_ROOT, "node_modules"), join(cwd, "node_modules"));
  const vitest = () =>
    spawnSync(process.execPath, ["node_modules/vitest/vitest.mjs", "run", "--configLoader", "native"], {
      cwd,
      env: { NO_COLOR: "1" },
      encoding: "utf8",
      timeout: 50_000,
    });

  const checked = await ringfence(["check", file, "--save-tests", "test/found.test.ts"], { cwd });
  expect(checked).toMatchObject({ code: 1, stderr: "Saved 1 test in test/found.test.ts.\n" });
  expect(readFileSync(join(cwd, "test/found.test.ts"), "utf8")).toContain(`"../${file}"`);
  expect(vitest()).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('"help opens no door" is broken'),
  });

  writeFileSync(join(cwd, file), source.replace('HELP: "inside"', 'HELP: "outside"'));
  expect(vitest()).toMatchObject({ status: 0, stdout: expect.stringContaining("1 passed") });
});
