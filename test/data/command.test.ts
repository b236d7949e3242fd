import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { ringfence } from "../support/command.ts";
import { newPostgresUrl } from "../support/databases.ts";
import { scratchFolder } from "../support/scratch.ts";
import { changed, RENEWAL, textAt } from "./written.ts";

vi.setConfig({ testTimeout: 180_000 });

function folderWith(flow, registry = textAt("test/data/renewal/registry.ts")) {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, "flow.yaml"), flow);
  writeFileSync(join(cwd, "registry.ts"), registry);
  return cwd;
}

test("a call runs a YAML flow's effects from the registry beside it, and keeps its secret", async () => {
  const turns = ["123456", "4321", "2", "1"].flatMap((keys) => ["--press", keys]);
  const { stdout, stderr } = await ringfence(["call", ".", ...turns, "--json"], {
    cwd: folderWith(RENEWAL),
    env: { DATABASE_URL: await newPostgresUrl() },
  });
  expect(stderr).toBe("");
  const { state, transcript } = JSON.parse(stdout);
  expect(state).toBe("renewed");
  expect(JSON.stringify(transcript)).not.toContain("4321");
});

test.each([
  [0, RENEWAL, "renewal is sound"],
  [1, changed(RENEWAL, "event.years <= 3", "event.years <= 4"), "confirming requires its condition"],
  [1, changed(RENEWAL, "{cents:money}", "{cost:money}"), "flow.yaml:55:9"],
  [2, changed(RENEWAL, "    askingPin:", "\taskingPin:"), "flow.yaml:30:1"],
])("check exits with %i", async (expected, flow, told) => {
  const { code, stdout, stderr } = await ringfence(["check", "flow.yaml"], { cwd: folderWith(flow) });
  expect([code, stdout + stderr]).toEqual([expected, expect.stringContaining(told)]);
});

test.each(["check", "diagram"])("%s loads --registry, and not the one beside the file", async (command) => {
  const cwd = folderWith(RENEWAL, "export default {");
  writeFileSync(join(cwd, "other.ts"), textAt("test/data/renewal/registry.ts"));
  const run = await ringfence([command, "flow.yaml", "--registry", "other.ts"], { cwd });
  expect(run).toMatchObject({ code: 0, stdout: expect.stringContaining("charge") });
});

test.each([
  ["export const effects = {};", "exports no registry"],
  ["export default { effects: { charge() {} } };", "effects.charge: wrap it in effect()"],
])("the registry %j is refused", async (registry, told) => {
  const { code, stderr } = await ringfence(["check", "."], { cwd: folderWith(RENEWAL, registry) });
  expect([code, stderr]).toEqual([2, expect.stringContaining(told)]);
});
