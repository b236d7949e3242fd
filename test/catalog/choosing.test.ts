import { CallRefusedError } from "ringfence/testing";
import { describe, expect, test } from "vitest";
import verify from "../../machines/verify/flow.ts";
import { systemClock } from "../../src/host/clock.ts";
import { FakeClock } from "../../src/testing/fake-clock.ts";
import { errand, HOUR_MS, listing, poll, registry } from "../publishing/documents.ts";
import { apiOf, node } from "../publishing/node.ts";
import { ENGINES, newDatabase } from "../support/databases.ts";
import { eventually, rig } from "../support/rig.ts";
import { act, hangUp } from "../support/runtimes.ts";
import { pageCall } from "./page.ts";

const OURS = "+12025550100";
const names = async ({ api }) => (await api("/catalog")).flows.map(({ name }) => name);

async function expectNoPhones(it, flow) {
  await expect(it.dial({ to: "+12025550199" })).rejects.toThrow(CallRefusedError);
  expect(await apiOf(it.server).api("/calls", { flow, to: "+12025550177" })).toEqual({
    code: 400,
    error: "flow must be one that this server has: verify.",
  });
}

test("a flow for the page takes browser calls, and neither answers nor dials", async () => {
  const it = await rig([
    { ...listing(poll())[0], pageOnly: true },
    { flow: verify, number: OURS },
  ]);
  await (await pageCall(it.server, { flow: "poll" })).hears("Do you drink tea?");
  await expectNoPhones(it, "poll");
  // The only flow that can dial still need not be named.
  expect((await it.place()).leg.from).toBe(OURS);
});

describe.each(Object.keys(ENGINES))("on %s, a flow that is published under a new name", (engine) => {
  test("is called from the console at once and at its newest version, and by no phone", async () => {
    const it = await rig([{ flow: verify, number: OURS }], "twilio", {}, { db: await newDatabase(engine) });
    const { api, publish } = apiOf(it.server);
    expect(await names({ api })).toEqual(["verify"]);
    expect(await publish(poll("Old?"))).toMatchObject({ code: 201, serving: null });
    const first = await pageCall(it.server, { flow: "poll" });
    await publish(poll("New?", { title: "Tea" }));
    expect((await api("/catalog")).flows[1]).toMatchObject({ title: "Tea", version: 2, kind: "survey" });

    const second = await pageCall(it.server, { flow: "poll" });
    for (const call of [first, second]) await call.press("2");
    await Promise.all([first.hears("Old?"), second.hears("New?")]);
    expect(await api(`/runs/${first.runId}/replay`)).toMatchObject({ code: 200, version: 1 });
    expect(await api("/catalog/poll/chart?version=1")).toMatchObject({ root: { name: "poll" } });
    const fork = await api(`/runs/${first.runId}/fork`, {});
    await (await pageCall(it.server, { run: fork.id })).hears("Old?");
    await expectNoPhones(it, "poll");
  });

  test("has its console runs' timers kept after a restart, and its phone calls left alone", async () => {
    const [db, theirs, ours] = [await newDatabase(engine), registry(), registry()];
    // Jobs fall due by the database's clock, so each run's hour has passed before the restart.
    const clock = new FakeClock(systemClock.now() - 2 * HOUR_MS);
    const before = await node(listing(errand("one"), theirs), { db, clock, passing: true });
    await before.publish(errand("one"));
    const phoned = await before.run(["ASK"]);
    const { runtime, directory } = before.server;
    const { run } = await runtime.start(directory.flows[0], {
      carrier: "browser",
      callId: "1",
      from: "",
      to: "",
    });
    await act(run, "ASK");
    await hangUp(run);
    await before.server.close();

    const after = await node(verify, { db, registry: ours });
    expect(await names(after)).toEqual(["verify", "errand"]);
    await eventually(async () => (await after.api(`/runs/${run.id}`)).state === "over");
    await expect(after.server.runtime.take(phoned)).rejects.toThrow("that flow is not served here");
    expect([ours.sent, (await after.api(`/runs/${phoned}`)).state]).toEqual([["one"], "waiting"]);

    await after.server.recovery.sweep();
    expect(after.server.runtime.served.get("errand")).toEqual([]);
  });
});

test("one that another node publishes is listed, unless this node's registry lacks its effects", async () => {
  const bare = await node(verify);
  expect(await names(bare)).toEqual(["verify"]);
  const other = await node(listing(errand("one"), registry()), { db: bare.db });
  await other.publish(poll());
  await expect.poll(() => names(bare)).toEqual(["verify", "poll"]);
  const refusal = { code: 409, error: expect.stringMatching(/^errand does not load.*"send".*--registry/s) };
  expect(await bare.api("/browser-calls", { flow: "errand" })).toEqual(refusal);
  expect(await bare.api("/catalog/errand/chart")).toEqual(refusal);
});

test("the registry's tables are made at the first call of one that uses its code", async () => {
  const it = await node(verify, { registry: { ...registry(), migrations: ["create table sent ()"] } });
  const call = async (flow) => (await it.api("/browser-calls", { flow })).code;
  const made = async () => (await it.db.query("select from pg_tables where tablename = 'sent'")).length;
  for (const document of [poll(), errand("one"), { ...errand("two"), name: "chore" }])
    await it.publish(document);
  expect([await names(it), await call("poll"), await made()]).toEqual([
    ["verify", "chore", "errand", "poll"],
    201,
    0,
  ]);
  expect([await call("errand"), await made()]).toEqual([201, 1]);
  expect((await it.api("/browser-calls", { flow: "chore" })).error).toMatch(
    /Migration 1 of flow chore failed/,
  );
});
