import { defineFlow, effect } from "ringfence";
import { describe, expect, test, vi } from "vitest";
import { VersionError } from "../../src/runtime/errors.ts";
import { ENGINES } from "../support/databases.ts";
import { act, runtimes } from "../support/runtimes.ts";

const shop = (version, state, { work = () => new Promise(() => {}), more, ...rest } = {}) =>
  defineFlow({
    name: "shop",
    version,
    actions: { GO: {} },
    effects: { pay: effect(work) },
    machine: {
      initial: state,
      states: {
        [state]: {
          invoke: { src: "pay", onDone: "paid" },
          after: { 90000: "paid" },
          on: { GO: "paid" },
          ...more,
        },
        paid: {},
      },
    },
    ...rest,
  });

const upgrades = { 1: () => ({ state: "charging" }) };

async function begun(flow = shop(1, "paying"), engine = undefined) {
  const all = await runtimes(flow, engine);
  const { run } = await all.node().start();
  return { ...all, run, everything: () => Promise.all([all.stored(run), all.journal(run), all.jobs()]) };
}

describe.each(Object.keys(ENGINES))("on %s", (engine) => {
  test("two newer nodes upgrade a run once, and its jobs move with their deadlines and keys", async () => {
    const it = await begun(undefined, engine);
    const before = await it.jobs();
    const work = vi.fn();
    const nodes = [1, 2].map(() => it.node(shop(2, "charging", { upgrades, work })));
    await Promise.all(nodes.map(({ runtime }) => runtime.take(it.run.id)));
    expect(await it.stored(it.run)).toMatchObject({ flowVersion: 2, state: "charging", seq: 2 });
    expect(await it.jobs()).toEqual(before.map((job) => ({ ...job, queue: "shop/2" })));
    expect(work).not.toHaveBeenCalled();

    await nodes[0].recovery.handle(before[0].data);
    await nodes[0].quiet();
    expect(work.mock.calls).toMatchObject([[null, { key: `${it.run.id}:2:pay`, attempt: 2 }]]);
    expect([(await it.stored(it.run)).state, await it.jobs()]).toEqual(["paid", []]);
  });
});

test.each([
  [shop(3, "charging"), /version 2, and version 3 has no upgrade from it\. Declare one/],
  [
    shop(3, "charging", { upgrades: { 2: (run) => run } }),
    /upgrade to version 3 failed\. There is no state "paying"/,
  ],
  [shop(1, "paying"), /this node has the older version 1/],
  [shop(2, "charging"), /its state paying is gone .* Raise the version/],
  [shop(2, "paying", { more: { initial: "x", states: { x: {} } } }), /has gained children/],
  [shop(2, "paying", { name: "other" }), /that flow is not served here/],
])("a node that may not step a run says why, and leaves it and its jobs alone: %#", async (flow, why) => {
  const it = await begun(shop(2, "paying"));
  const before = await it.everything();
  const node = it.node(flow);
  const error = await node.recovery.handle(before[2][0].data).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(VersionError);
  expect(error.message).toMatch(why);
  expect([await it.everything(), node.clock.pending]).toEqual([before, 0]);
});

test("an older node can no longer write to a run that a newer one has taken", async () => {
  const it = await begun();
  await it.node(shop(2, "charging", { upgrades })).runtime.take(it.run.id);
  const before = await it.everything();
  await expect(act(it.run, "GO")).rejects.toThrow("Version 2 of shop has taken this run over.");
  expect(await it.run.gone).toBeInstanceOf(VersionError);
  expect(await it.everything()).toEqual(before);
});

test("work that was left open in journal format 1 is not revived by an upgrade", async () => {
  const it = await begun();
  await it.db.script("update ringfence_journal set state_hash = null; delete from ringfence_jobs.job");
  const before = await it.everything();
  const { runtime } = it.node(shop(2, "charging", { upgrades }));
  await expect(runtime.take(it.run.id)).rejects.toThrow("left open in format 1");
  expect(await it.everything()).toEqual(before);
});
