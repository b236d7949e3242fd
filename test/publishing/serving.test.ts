import { describe, expect, test } from "vitest";
import { STOCK_LINES } from "../../src/core/stock-lines.ts";
import { systemClock } from "../../src/host/clock.ts";
import { FakeClock } from "../../src/testing/fake-clock.ts";
import { cluster } from "../support/cluster.ts";
import { ENGINES, newDatabase } from "../support/databases.ts";
import { eventually, rig } from "../support/rig.ts";
import { errand, HOUR_MS, listing, poll, registry, unsound } from "./documents.ts";
import { apiOf, node } from "./node.ts";

const versionOn = ({ server }) => server.directory.flows[0].version;

/** Skips to the last question, answers it, and gives it as it was put. */
async function lastQuestion(call) {
  await call.keyIn("2");
  const asked = call.said().at(-1);
  await call.keyIn("1");
  await call.over();
  return asked.slice(0, asked.indexOf("?") + 1);
}

async function resumed(call) {
  await call.playUntil(() => call.said().some((it) => it.includes(STOCK_LINES.reconnected)));
  await call.quiet();
}

describe.each(Object.keys(ENGINES))("on %s", (engine) => {
  test("a live call keeps its version, the next gets the new one, and each replays on its own", async () => {
    const it = await rig(listing(poll("Old?")), "twilio", {}, { db: await newDatabase(engine) });
    const { api, publish, request } = apiOf(it.server);
    const live = await it.answered();
    await publish(poll("New?", { title: "Tea", rules: ["Q1 = C2 => SKIP TO Q3", "Q1 = C1 => SKIP TO Q2"] }));
    expect(await lastQuestion(live)).toBe("Old?");
    await it.clock.advance(1);
    expect(await lastQuestion(await it.answered())).toBe("New?");
    expect(await api("/flow")).toMatchObject({ title: "Tea" });

    const runs = await it.runs();
    expect(runs).toMatchObject([2, 1].map((flowVersion) => ({ flowVersion, state: "completed" })));
    for (const { id, flowVersion } of runs) {
      const { version, checked, seq, divergence } = await api(`/runs/${id}/replay`);
      expect([version, checked, divergence]).toEqual([flowVersion, seq, undefined]);
    }
    const exported = (await (await request("/runs/export")).text()).trim().split("\n");
    expect(exported.map((line) => JSON.parse(line).flowVersion)).toEqual([2, 1]);
    it.expectNoViolations();
  });

  test("after a restart, an old run's timer, approval and effect are those of its own version", async () => {
    const [db, effects] = [await newDatabase(engine), registry()];
    // Jobs fall due by the database's clock, so the first run's hour has passed before the restart.
    const clock = new FakeClock(systemClock.now() - 2 * HOUR_MS);
    const before = await node(listing(errand("one"), effects), { db, clock, passing: true });
    const timed = await before.run(["ASK"]);
    await before.publish(errand("one"));
    await before.server.close();

    const between = await node(listing(errand("two"), effects), { db, passing: true });
    const approved = await between.run(["ASK"]);
    await between.publish(errand("two"));
    await between.publish(errand("three"));
    await between.server.close();

    const after = await node(listing("errand", effects), { db });
    const isOver = (id) => eventually(async () => (await after.api(`/runs/${id}`)).state === "over");
    await isOver(timed);
    const { digest } = await after.api(`/approvals/${approved}`);
    await after.api(`/approvals/${approved}/approve`, { digest }, await after.operator("boss", "approve"));
    await isOver(approved);
    expect([effects.sent, after.serving()]).toEqual([["one", "two"], 3]);
  });
});

describe("with several nodes", () => {
  const twoNodes = (env = {}) => cluster([listing(poll("Old?")), listing(poll("Old?"))], "twilio", env);

  test("each takes a new version, and one that was cut off catches up", async () => {
    const it = await twoNodes();
    const [first, second] = it.nodes;
    const { publish } = apiOf(first.server);
    await publish(poll("Second?"));
    await eventually(() => versionOn(second) === 2);

    second.loseDatabase();
    await publish(poll("Third?"));
    expect(versionOn(second)).toBe(2);
    second.reachDatabase();
    await eventually(() => versionOn(second) === 3);
    it.steer(second);
    expect(await lastQuestion(await it.answered())).toBe("Third?");
  });

  test("a call whose node is killed keeps its version, on a node that never served that one", async () => {
    const it = await cluster([listing(poll("Old?"))]);
    const call = await it.answered();
    await apiOf(it.nodes[0].server).publish(poll("New?"));
    expect(versionOn(await it.addNode(listing("poll")))).toBe(2);
    it.nodes[0].crash();
    await resumed(call);
    expect(await lastQuestion(call)).toBe("Old?");
    expect(await it.runs()).toMatchObject([{ flowVersion: 1, status: "done" }]);
  });

  test("a draining node hands an old version's call to a node that has only just started", async () => {
    const it = await cluster([listing(poll("Old?"))], "twilio", { DRAIN_SECONDS: "0" });
    const call = await it.answered();
    await apiOf(it.nodes[0].server).publish(poll("New?"));
    it.steer(await it.addNode(listing("poll")));
    const drained = it.nodes[0].server.drain();
    await eventually(() => it.clock.advance(1).then(() => call.phone.streams === 2));
    await resumed(call);
    await drained;
    expect(await lastQuestion(call)).toBe("Old?");
  });

  test("a node whose registry lacks a new version's effect stays on the last that it can load", async () => {
    const behind = await node(listing(errand("one"), registry()));
    const ahead = await node(listing("errand", registry("mail")), { db: behind.db });
    await ahead.publish(errand("two", "mail"));
    await eventually(() =>
      behind.logged.some((line) => /does not load here/.test(line) && /mail/.test(line)),
    );
    const restarted = await node(listing("errand", registry()), { db: behind.db });
    expect([behind, ahead, restarted].map((it) => it.serving())).toEqual([1, 2, 1]);
    await expect(node(listing("errand"), { db: behind.db })).rejects.toThrow(
      /version 2 does not load.*--registry/s,
    );
  });
});

test("a placed call that rings while a version is published gets the one that it was placed on", async () => {
  const it = await rig(listing(poll("Old?")));
  const { leg } = await it.place({ detectVoicemail: false });
  await apiOf(it.server).publish(poll("New?"));
  const call = it.follow(await leg.answer());
  await call.quiet();
  expect(await lastQuestion(call)).toBe("Old?");
});

describe("at a start", () => {
  test("a new file is published, and one that has been published before undoes nothing", async () => {
    const db = await newDatabase();
    const served = [];
    for (const text of ["A?", "B?", "A?", "B?"]) {
      const it = await node(listing(poll(text)), { db });
      served.push(it.serving());
      await it.server.close();
    }
    expect(served).toEqual([1, 2, 2, 2]);
  });

  test("a shipped file counts only while nothing is published under its name", async () => {
    const { db } = await node(listing(poll("Ours?")));
    const it = await node([{ ...listing(poll("Shipped?"))[0], standIn: true }], { db });
    expect(await it.stored()).toEqual([[1, "serve"]]);
  });

  test("an unsound file, or a name with nothing published, is refused", async () => {
    const db = await newDatabase();
    await expect(node(listing(unsound()), { db })).rejects.toThrow(/not published.*lost/s);
    await expect(node(listing("poll"), { db })).rejects.toThrow('There is no flow "poll"');
    expect(await db.query("select from ringfence_definitions")).toEqual([]);
  });
});

test("a file that is only tried changes nothing that is served, and keeps its number if it is published", async () => {
  const production = await node(listing(poll("Old?")));
  const { db } = production;
  const trial = await node(listing(poll("Draft?")), { db, passing: true });
  const id = await trial.run(["Q1_C2", "Q3_C1"]);
  expect(await production.publish(poll("Old?"))).toMatchObject({ version: 1, changed: false, serving: 1 });
  expect((await node(listing("poll"), { db })).serving()).toBe(1);
  expect(await production.api(`/runs/${id}/replay`)).toMatchObject({ code: 200, version: 2 });
  expect(await production.publish(poll("Draft?"))).toMatchObject({ version: 2, changed: true, serving: 2 });
});
