import { defineFlow } from "ringfence";
import { expect, test, vi } from "vitest";
import verify from "../../machines/verify/flow.ts";
import { stopRun } from "../../src/runtime/children.ts";
import { writeTest } from "../../src/server/saved-test/write-test.ts";
import { node } from "../approvals/node.ts";
import { runtimes } from "../support/runtimes.ts";
import { errand } from "./errand.ts";
import { shout } from "./shout.ts";

test("a served flow with no call is in the console, with its child, and neither can be called", async () => {
  const flow = errand();
  const it = await node([{ flow }, { flow: verify }]);
  const { admin, runtime } = it;
  expect((await admin.get("/catalog")).body.flows.map(({ name, calls }) => [name, calls])).toEqual([
    ["errand", false],
    ["verify", true],
    ["permit", false],
  ]);
  expect([it.directory.answering("+15555550100"), it.directory.first]).toEqual([verify, verify]);
  expect((await admin.send("POST", "/browser-calls", {})).status).toBe(201);
  for (const name of ["errand", "permit"]) {
    const error = expect.stringContaining(`${name} takes no calls`);
    expect(await admin.send("POST", "/browser-calls", { flow: name })).toEqual({
      status: 409,
      body: { error },
    });
    expect(await admin.send("POST", "/calls", { flow: name, to: "+15555550142" })).toEqual({
      status: 400,
      body: { error },
    });
  }

  const { run } = await runtime.launch(flow, {}, true);
  await runtime.idle();
  expect((await admin.get("/runs")).body.runs.map(({ live }) => live)).toEqual([false, false]);
  const supervisor = await it.operator("supervisor");
  const [request] = await supervisor.waiting();
  expect(request).toMatchObject({ flow: "permit", title: "Fetch milk", onHold: false });
  await supervisor.approve(request);
  await runtime.idle();

  for (const [name, id, first] of [
    ["errand", run.id, "Run started"],
    ["permit", request.runId, "Started by its parent"],
  ]) {
    const timeline = (await admin.get(`/runs/${id}/timeline`)).body;
    expect(timeline).toMatchObject({ unreplayed: null, run: { status: "done" } });
    expect(timeline.steps[0].title).toBe(first);
    expect((await admin.get(`/catalog/${name}/chart`)).status).toBe(200);
    expect((await admin.get(`/insight/${name}`)).body.outcomes).toMatchObject({ finished: 1, dropped: 0 });
  }
});

test("a run with no call can be saved as a test", async () => {
  const flow = shout(({ word }) => word.toUpperCase());
  const cluster = await runtimes(flow);
  const it = cluster.node();
  const { run } = await it.launch({ word: "hi" });
  await it.quiet();
  await stopRun(run, "operator", "");
  const record = { ...(await cluster.stored(run)), journal: await cluster.journal(run) };
  expect(writeTest(record, { flow, source: { module: "./shout.ts" }, notes: [] }).source).toMatch(
    /input: \{ word: "hi" \}.*\.finish\("raise", .*\.stop\(\).*"abandoned"/s,
  );
});

test("a child that a reload adds is served from then on", async () => {
  const before = { ...errand().definition, effects: {}, machine: { initial: "idle", states: { idle: {} } } };
  const it = await node(defineFlow(before));
  const flow = errand();
  await it.reloader.takeCode("errand", flow);
  await it.runtime.launch(flow);
  await it.runtime.idle();
  expect(await it.db.query("select item from permit_notes")).toEqual([{ item: "milk" }]);
  expect([...it.runtime.served.keys()]).toEqual(["errand", "permit"]);
});

test("a phone number cannot be given to a flow with no call", async () => {
  await expect(node([{ flow: errand(), number: "+15555550100" }])).rejects.toThrow(
    "Nothing would answer +15555550100. errand takes no calls",
  );
});

test("a server restarts the effects of a run whose holder has gone, without waiting for their limit", async () => {
  const raise = vi.fn(({ word }) => word.toUpperCase());
  const flow = shout(raise);
  const it = await node(flow);
  it.runtime.brake.steps = 0;
  const { run, release } = await it.runtime.launch(flow, { word: "hi" }, true);
  release();
  it.runtime.brake.steps = Number.POSITIVE_INFINITY;
  for (let sweeps = 0; sweeps < 2; sweeps++) await it.recovery.sweep();
  await it.runtime.idle();
  expect(await it.runtime.store.load(run.id)).toMatchObject({ state: "resting", holder: null });
  expect(raise).toHaveBeenCalledOnce();
});
