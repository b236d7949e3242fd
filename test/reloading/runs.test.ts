import { defineFlow } from "ringfence";
import { expect, test } from "vitest";
import { pageCall } from "../catalog/page.ts";
import { apiOf, node } from "../publishing/node.ts";
import { eventually, rig } from "../support/rig.ts";
import { act } from "../support/runtimes.ts";

const shop = (word, { waiting = "waiting", ...more } = {}) =>
  defineFlow({
    name: "shop",
    actions: { GO: { key: "1" } },
    machine: {
      initial: waiting,
      states: {
        [waiting]: { meta: { say: "Shall we?" }, on: { GO: word } },
        [word]: { meta: { say: `It is ${word}.` } },
      },
    },
    ...more,
  });

const upgrades = { 1: () => ({ state: "asking" }) };

test.each([
  ["the same version", {}],
  ["a raised version", { version: 2 }],
  ["a raised version with an upgrade", { version: 2, upgrades }],
])("after a reload with %s, a live call keeps its code, even when its run is asked for", async (_, more) => {
  const { server } = await rig(shop("old"));
  const { api } = apiOf(server);
  const [live, before] = [await pageCall(server), await api("/catalog")];
  await server.reloader.takeCode("shop", shop("new", { waiting: "asking", ...more }));
  await server.runtime.use(live.runId, async () => {});
  const next = await pageCall(server);
  for (const call of [live, next]) await call.press("1");
  await Promise.all([live.hears("It is old."), next.hears("It is new.")]);
  expect((await api("/catalog")).flows[0].revision).not.toBe(before.flows[0].revision);
});

test.each([
  ["the new code, under the same version", {}, [1, "new"]],
  ["its upgrade", { version: 2, waiting: "asking", upgrades }, [2, "new"]],
  ["its own version's code, with no upgrade", { version: 2 }, [1, "old"]],
])("a run that is loaded again gets %s", async (_, more, expected) => {
  const it = await node(shop("old"));
  const id = await it.run([], { stays: true });
  await it.server.reloader.takeCode("shop", shop("new", more));
  await it.server.runtime.use(id, (run) => act(run, "GO"));
  const { flowVersion, state } = await it.api(`/runs/${id}`);
  expect([flowVersion, state]).toEqual(expected);
});

test("a run whose state has gone under the same version is refused, until the state is back", async () => {
  const it = await node(shop("old"));
  const { runtime, reloader } = it.server;
  const id = await it.run([], { stays: true });
  await reloader.takeCode("shop", shop("new", { waiting: "asking" }));
  await expect(runtime.take(id)).rejects.toThrow(/its state waiting is gone .* Raise the version/);
  await reloader.takeCode("shop", shop("new"));
  expect((await runtime.use(id, (run) => act(run, "GO"))).snapshot.value).toBe("new");
});

test("a version that is raised and lowered again leaves both replayable, charted and worked on", async () => {
  const it = await node(shop("old"));
  const { runtime, reloader } = it.server;
  const first = await it.run(["GO"]);
  await reloader.takeCode("shop", shop("new", { version: 2 }));
  const second = await it.run(["GO"]);
  const charts = async () =>
    Promise.all([1, 2].map(async (n) => (await it.api(`/catalog/shop/chart?version=${n}`)).arrows[0].to));
  for (const flow of [undefined, shop("old")]) {
    if (flow) await reloader.takeCode("shop", flow);
    expect(await charts()).toEqual(["s_old", "s_new"]);
    for (const id of [first, second])
      expect(await it.api(`/runs/${id}/replay`)).toMatchObject({ checked: 3 });
  }
  await eventually(async () =>
    [...(await runtime.services.queue.liveNodes()).values()].flat().includes("shop/2"),
  );
});

test("a new name or a failed migration changes nothing, and a sound migration runs", async () => {
  const flow = shop("old");
  const { server, db } = await node(flow);
  const take = (more) => server.reloader.takeCode("shop", shop("new", more));
  await expect(take({ name: "store" })).rejects.toThrow('Its name has changed to "store".');
  const table = "create table wares ()";
  await expect(take({ migrations: [table, "nonsense"] })).rejects.toThrow("Migration 2 of flow shop failed");
  expect([server.directory.flows[0], server.runtime.flows[0]].every((it) => it === flow)).toBe(true);
  await take({ migrations: [table] });
  expect(await db.query("select from wares")).toEqual([]);
});
