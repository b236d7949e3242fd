import { defineFlow } from "ringfence";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { assign } from "xstate";
import { HORIZON_MS } from "../../src/runtime/jobs.ts";
import { ENGINES } from "../support/databases.ts";
import { act, hangUp, runtimes } from "../support/runtimes.ts";

const DAY_MS = 86_400_000;

async function waiting(ms, { engine, now, outlives = true } = {}) {
  const flow = defineFlow({
    name: "alarm",
    context: { rang: 0 },
    actions: { STOP: {} },
    machine: {
      initial: "set",
      states: {
        set: {
          after: { [ms]: { actions: assign({ rang: ({ context }) => context.rang + 1 }) } },
          on: { STOP: "off", ...(outlives && { "call.ended": { actions: assign({}) } }) },
        },
        off: {},
      },
    },
  });
  const all = await runtimes(flow, engine);
  const first = all.node(flow, now);
  const { run, release } = await first.start();
  return { ...all, first, run, release, rang: async () => (await all.stored(run)).snapshot.context.rang };
}

describe.each(Object.keys(ENGINES))("on %s", (engine) => {
  test("a timer that fell due while no node ran is fired by the next to start", async () => {
    const it = await waiting(DAY_MS, { engine, now: Date.now() - 2 * DAY_MS });
    await hangUp(it.run);
    it.first.kill();
    const { recovery } = it.node();
    await recovery.start();
    onTestFinished(() => recovery.stop());
    await vi.waitFor(async () => expect(await it.rang()).toBe(1), 10_000);
    expect([(await it.stored(it.run)).status, await it.jobs()]).toEqual(["abandoned", []]);
  });
});

test("a timer fires once although its own node and two others fire it together", async () => {
  const it = await waiting(1_000);
  const [{ data }] = await it.jobs();
  await Promise.all([it.first.pass(1_000), it.node().recovery.handle(data), it.node().recovery.handle(data)]);
  await it.node().recovery.handle(data);
  expect((await it.journal(it.run)).map(({ input }) => input.kind)).toEqual(["start", "timer"]);
  expect([await it.rang(), await it.jobs()]).toEqual([1, []]);
});

test("a node that loads a run keeps the timer's deadline, and forgets the run once it has fired", async () => {
  const it = await waiting(10_000);
  it.first.kill();
  const next = it.node(undefined, it.first.clock.now() + 7_000);
  const run = await next.runtime.use(it.run.id, async (found) => found);
  await next.pass(2_999);
  expect(await it.rang()).toBe(0);
  await next.pass(1);
  expect([await it.rang(), await next.remembers(run)]).toEqual([1, false]);
});

test.each([HORIZON_MS + 1, 1e18])("a timer of %i ms is left to its job, and takes no memory", async (ms) => {
  const it = await waiting(ms);
  await hangUp(it.run);
  it.release();
  expect([it.first.clock.pending, await it.first.remembers(it.run)]).toEqual([0, false]);
  await it.node().recover();
  expect(await it.rang()).toBe(1);
});

test.each([
  ["its state is left", (run) => act(run, "STOP")],
  ["the caller leaves a flow that does not outlive them", hangUp],
])("a timer and its job go when %s", async (_, end) => {
  const it = await waiting(1_000, { outlives: false });
  const [{ data }] = await it.jobs();
  await end(it.run);
  await it.node().recovery.handle(data);
  expect([await it.rang(), await it.jobs(), it.first.clock.pending]).toEqual([0, [], 0]);
});
