import { expect, test } from "vitest";
import { checkFlow } from "../../src/check/check.ts";
import { scenario } from "../../src/testing/index.ts";
import { liveRun } from "../support/live-run.ts";
import { runtimes } from "../support/runtimes.ts";
import { shout } from "./shout.ts";

const flow = shout(({ word }) => word.toUpperCase());

test("a flow with no call is checked, and has scenarios", async () => {
  expect(await checkFlow(flow)).toMatchObject({ sound: true, findings: [] });
  const begun = () => scenario(flow, { input: { word: "hi" } });
  expect(begun().settle().wait(1_000).result).toEqual({ status: "done", output: { loud: "HELLO" } });
  expect(begun().fail("raise").result).toEqual({ status: "failed", error: "Nobody could shout hi." });
});

test("a run starts from its inputs, and a model can take its actions", async () => {
  const { run, runtime, tool, act } = await liveRun(flow, undefined, { word: "hi" });
  await runtime.idle();
  expect(await tool("get_current_state")).toMatchObject({ availableActions: ["SKIP"], availableRepairs: [] });
  expect(await act("SKIP")).toMatchObject({ success: true, state: "done" });
  expect(run.snapshot.result).toEqual({ status: "done", output: { loud: "HI" } });
  await expect(runtime.launch(flow, {})).rejects.toThrow("shout cannot start. It needs the input word.");
});

test("another node takes a run up after a crash", async () => {
  const { node, stored } = await runtimes(flow);
  const first = node(shout(() => new Promise(() => {})));
  const { run } = await first.launch({ word: "hi" });
  first.kill();

  const second = node();
  await second.recover();
  await second.pass(1_000);
  expect((await stored(run)).snapshot.result).toEqual({ status: "done", output: { loud: "HI" } });
});
