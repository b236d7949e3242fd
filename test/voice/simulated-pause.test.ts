import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ringfence } from "../support/command.ts";
import { newPostgresUrl } from "../support/databases.ts";
import { scratchFolder } from "../support/scratch.ts";

const FLOW = `import { defineFlow } from "ringfence";
export default defineFlow({
  name: "slow",
  actions: { NEXT: { phrases: ["yes"] } },
  machine: {
    initial: "first",
    states: {
      first: { meta: { prompt: "Ready?", pauseMs: 5000 }, on: { NEXT: "second" } },
      second: { meta: { prompt: "Sure?", pauseMs: 5000 }, on: { NEXT: "third" } },
      third: { meta: { prompt: "Again?" }, on: { NEXT: "first" } },
    },
  },
});`;

test("ringfence call waits out the longest pause after each turn", { timeout: 180_000 }, async () => {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, "flow.ts"), FLOW);
  const { stdout, stderr } = await ringfence(
    ["call", "./flow.ts", "--say", "yes please", "--say", "yes please", "--json"],
    { cwd, env: { DATABASE_URL: await newPostgresUrl() } },
  );
  expect(stderr).toBe("");
  expect(JSON.parse(stdout).path).toEqual(["first", "second", "third"]);
});
