import { expect, test, vi } from "vitest";
import { ringfence } from "../support/command.ts";
import { newPostgresUrl } from "../support/databases.ts";

vi.setConfig({ testTimeout: 180_000 });

test.each([
  ["--press", ["2", "1"], ["q1", "q3", "completed"]],
  ["--say", ["Walnut Crunch", "not at school", "one dollar"], ["q1", "q2", "q3", "completed"]],
])("a call with %s %j completes the survey", async (how, turns, path) => {
  const args = ["call", "survey", ...turns.flatMap((turn) => [how, turn]), "--json"];
  const { code, stdout, stderr } = await ringfence(args, { env: { DATABASE_URL: await newPostgresUrl() } });
  expect([code, stderr]).toEqual([0, ""]);
  expect(JSON.parse(stdout)).toMatchObject({ state: "completed", path });
});

test("ringfence check proves it", async () => {
  expect(await ringfence(["check", "survey"])).toMatchObject({ code: 0, stderr: "" });
});
