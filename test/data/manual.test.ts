import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scenario } from "ringfence/testing";
import { expect, test, vi } from "vitest";
import { checkFlow } from "../../src/check/check.ts";
import { ringfence } from "../support/command.ts";
import { newPostgresUrl } from "../support/databases.ts";
import { scratchFolder } from "../support/scratch.ts";
import { flowIn, textAt } from "./written.ts";

vi.setConfig({ testTimeout: 180_000 });

const exampleIn = (page, language) =>
  new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, "s").exec(textAt(`docs/${page}.md`))[1];

test("the manual's data flow is sound, and takes a pledge", async () => {
  const cwd = scratchFolder();
  mkdirSync(join(cwd, "donate"));
  writeFileSync(join(cwd, "donate/flow.yaml"), exampleIn("data-flows", "yaml"));
  writeFileSync(join(cwd, "donate/registry.ts"), exampleIn("data-flows", "ts"));
  const env = { DATABASE_URL: await newPostgresUrl() };
  const [check, call] = exampleIn("data-flows", "sh")
    .split("\n")
    .map((line) => line.split(" ").slice(1));

  expect(await ringfence(check, { cwd, env })).toMatchObject({ code: 0 });
  expect(JSON.parse((await ringfence([...call, "--json"], { cwd, env })).stdout).state).toBe("thanked");
});

test("the manual's survey is sound, and follows its rules", async () => {
  const flow = flowIn(exampleIn("surveys", "yaml"));

  expect((await checkFlow(flow)).findings).toEqual([]);
  expect(scenario(flow).press("1").state).toBe("q3");
  expect(scenario(flow).press("2").press("5").state).toBe("completed");
  expect(scenario(flow).press("2").press("*").press("9").context.answers).toEqual({ q1: "Late" });
});
