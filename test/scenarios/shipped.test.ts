import { coverage, paths, readFlow } from "ringfence/testing";
import { afterEach, describe, expect, test, vi } from "vitest";

const DESK = "+15555550199";

afterEach(() => vi.unstubAllEnvs());

async function shipped(name, desk) {
  if (name === "survey") return readFlow(new URL("../../machines/survey/flow.yaml", import.meta.url));
  vi.stubEnv(`${name.toUpperCase()}_DESK`, desk);
  // The query makes it a module of its own, which reads the setting afresh.
  return (await import(/* @vite-ignore */ `../../machines/${name}/flow.ts?desk=${Boolean(desk)}`)).default;
}

describe("generated paths take every transition of", () => {
  test.each([
    ["verify", "", 5],
    ["reminder", "", 3],
    ["reminder", DESK, 7],
    ["refund", "", 31],
    ["refund", DESK, 35],
    ["bank", "", 34],
    ["clinic", "", 6],
    ["survey", "", 9],
  ])("%s, with the desk number '%s'", async (name, desk, transitions) => {
    const flow = await shipped(name, desk);
    const all = paths(flow);
    expect(coverage(flow).transitions.missed).toHaveLength(transitions);

    for (const { run } of all) run();

    expect(coverage(flow)).toMatchObject({
      states: { missed: [] },
      transitions: { total: transitions, missed: [] },
    });
  });
});
