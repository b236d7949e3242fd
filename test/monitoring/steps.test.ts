import { expect, test, vi } from "vitest";
import { instrumentsIn } from "../../src/server/monitoring/instruments.ts";
import { BATCH, MAX_SERIES, OTHER, Series } from "../../src/server/monitoring/series.ts";
import { client, node } from "../approvals/node.ts";
import { act } from "../support/runtimes.ts";
import { desk } from "./desk.ts";
import { samplesIn, scrape } from "./scrape.ts";

test("a run's transitions, stays, failures and refusals are counted", async () => {
  const it = await node(desk);
  const call = await it.ring();
  await it.clock.advance(3_000);
  await call.enter({ END: {}, NEXT: {}, SAVE: {} });
  await it.clock.advance(500);
  await call.act("END");

  const { sum, by } = await scrape(it);
  expect(by("transitions_total", "flow", "state", "event")).toEqual({
    "desk first NEXT": 1,
    "desk second SAVE": 1,
    "desk saving save": 1,
    "desk second END": 1,
  });
  expect([sum("transition_count_per_run_sum"), sum("transition_count_per_run_count")]).toEqual([4, 1]);
  expect(by("time_in_state_seconds_sum", "state")).toEqual({ first: 3, saving: 0, second: 0.5 });
  expect(by("time_in_state_seconds_count", "state")).toEqual({ first: 1, saving: 1, second: 2 });
  expect(by("transition_failures_total", "state", "event", "reason")).toEqual({
    "first END not_allowed_here": 1,
    "saving save failed": 1,
  });
  expect(by("refusals_total", "source", "reason")).toEqual({ "keypad not_allowed_here": 1 });
  expect(by("effect_seconds_count", "effect", "outcome")).toEqual({ "save failed": 1 });
  expect([sum("runs_started_total"), by("runs_ended_total", "status")]).toEqual([1, { done: 1 }]);
  expect(sum("commit_seconds_count")).toBe(5);
});

test("a step counts at the node that stores it, with the stay and the transitions that began at another", async () => {
  const first = await node(desk);
  const second = await node(desk, { db: first.db, clock: first.clock });
  const call = await first.ring();
  await first.clock.advance(1_000);
  await call.act("NEXT");
  await first.clock.advance(2_000);
  await second.runtime.use(call.run.id, (run) => act(run, "END"));
  await call.run.refresh();
  expect(call.run.view.state).toBe("done");
  await Promise.all([first.runtime.idle(), second.runtime.idle()]);

  const [here, there] = await Promise.all([scrape(first), scrape(second)]);
  const figures = ({ sum, by }) => [
    by("transitions_total", "event"),
    by("time_in_state_seconds_sum", "state"),
    ...["runs_started_total", "runs_ended_total", "transition_count_per_run_sum"].map((name) => sum(name)),
  ];
  expect(figures(here)).toEqual([{ NEXT: 1 }, { first: 1 }, 1, 0, 0]);
  expect(figures(there)).toEqual([{ END: 1 }, { second: 2 }, 0, 1, 2]);
});

test("an input that is sent twice counts once, and a timeline or a fork counts nothing", async () => {
  const it = await node(desk);
  const { run } = await it.ring();
  const next = { kind: "action", action: "NEXT", params: {}, turn: run.view.turn };
  const envelope = { id: "once", source: "keypad", reason: "", correlationId: "test" };
  await run.send({ ...next, ...envelope });
  await run.send({ ...next, ...envelope });
  const admin = client(it);
  expect((await admin.get(`/runs/${run.id}/timeline`)).status).toBe(200);
  const fork = await admin.send("POST", `/runs/${run.id}/fork`, {});
  await it.runtime.use(fork.body.id, async (forked) => {
    await act(forked, "END");
    expect(forked.view.state).toBe("done");
  });

  const { sum, by } = await scrape(it);
  expect(by("transitions_total", "event")).toEqual({ NEXT: 1 });
  expect([sum("runs_started_total"), sum("runs_ended_total")]).toEqual([1, 0]);
});

test("a parked run is counted where it was parked, and shown by every node while it waits", async () => {
  const it = await node(desk);
  const other = await node(desk, { db: it.db });
  await (await it.ring()).act("BREAK");
  await it.clock.advance(100);
  await it.runtime.idle();

  const [here, there] = await Promise.all([scrape(it), scrape(other)]);
  expect(here.by("transition_failures_total", "state", "event", "reason")).toEqual({
    "breaking timer flow_error": 1,
  });
  expect([here, there].map(({ sum }) => [sum("runs_parked_total"), sum("parked_runs")])).toEqual([
    [1, 1],
    [0, 1],
  ]);
});

test("a metric's series are bounded, and flows that are only published cannot crowd out those served", async () => {
  const series = new Series((flow) => flow === "served");
  const { transitions } = instrumentsIn(series);
  for (let at = 0; at < MAX_SERIES.unlisted + 5; at++)
    transitions({ flow: `f${at}`, state: "", event: "" }, 1);
  for (let at = 0; at < MAX_SERIES.listed + 2; at++)
    transitions({ flow: "served", state: `${at}`, event: "" }, 1);
  const { sum, by } = samplesIn(await series.registry.metrics());
  expect(Object.keys(by("transitions_total", "flow", "state"))).toHaveLength(1_101);
  expect([OTHER, "served"].map((flow) => sum("transitions_total", { flow }))).toEqual([7, 1_000]);
});

test.each([
  ["counter", "it", 2],
  ["histogram", "it_count", 1],
])("each scrape of a %s has all that was measured before it, once", async (kind, name, each) => {
  const series = new Series(() => true);
  const measure = series[kind]("it", "A measure.", [], [1]);
  const seen = [];
  for (const more of [1, 0, 300]) {
    for (let at = 0; at < more; at++) measure({}, 2);
    expect(() => measure({}, Number.NaN)).toThrow("NaN cannot be measured");
    seen.push(samplesIn(await series.registry.metrics()).sum(name) / each);
  }
  expect(seen).toEqual([1, 1, 301]);
});

test("measurements do not pile up on a server that is never scraped", () => {
  const series = new Series(() => true);
  const count = series.counter("it", "A count.", []);
  const applied = vi.spyOn(series.registry.getSingleMetric("ringfence_it"), "inc");
  for (let at = 0; at <= BATCH; at++) count({}, 1);
  expect(applied).toHaveBeenCalledTimes(BATCH);
});
