import { randomUUID } from "node:crypto";
import {
  choice,
  date,
  defineFlow,
  defineValue,
  digits,
  email,
  integer,
  list,
  money,
  optional,
  personName,
  phone,
  record,
  text,
  time,
} from "ringfence";
import { expect, test } from "vitest";
import { childInput } from "../../src/core/child-input.ts";
import { replay } from "../../src/core/replay.ts";
import { START } from "../../src/core/values/samples.ts";
import { fork } from "../../src/runtime/forking.ts";
import { erase, expire } from "../../src/store/erasure.ts";
import { act, hangUp, runtimes, unpark } from "../support/runtimes.ts";
import { DAY_MS, errand, permit } from "./errand.ts";

async function family(flow = errand(), engine = undefined) {
  const cluster = await runtimes(flow, engine);
  const children = () =>
    cluster.db.query("select id, status, state from ringfence_runs where flow = 'permit'");
  const decide = async (node, decision = "approved", operator = "supervisor") => {
    const [{ id }] = await children();
    const envelope = { id: randomUUID(), source: "operator", reason: "", correlationId: "test" };
    await node.runtime.use(id, (run) =>
      run.record({
        kind: "decision",
        decision,
        operator,
        note: "",
        digest: run.snapshot.approval.digest,
        ...envelope,
      }),
    );
    await node.quiet();
  };
  const begun = async (node = cluster.node()) => {
    const { run, release } = await (flow.calls ? node.start() : node.launch());
    await node.quiet();
    return { node, run, release, context: async () => (await cluster.stored(run)).snapshot.context };
  };
  return { ...cluster, children, decide, begun };
}

test.each(["Postgres", "PGlite"])(
  "on %s a child waits days, in no node's memory, and its parent gets its output",
  async (engine) => {
    const it = await family(errand(), engine);
    const { node, run, release, context } = await it.begun();
    release();
    expect(await node.remembers(run)).toBe(false);
    await node.pass(2 * DAY_MS);
    for (const { data } of await it.jobs()) if (data.runId === run.id) await node.recovery.handle(data);
    expect(await it.journal(run)).toHaveLength(1);

    await it.decide(it.node());
    expect(await context()).toMatchObject({ by: "supervisor", problem: "" });
    const [child] = await it.children();
    for (const [flow, { id }] of [
      [permit, child],
      [errand(), run],
    ]) {
      const stored = await it.stored({ id });
      expect(replay([flow], stored, await it.journal({ id }), { stored }).divergence).toBeUndefined();
    }
  },
);

test("a child that fails, or cannot start, takes onError", async () => {
  const denied = await family();
  const { node, context } = await denied.begun();
  await denied.decide(node, "denied");
  expect((await context()).problem).toBe("No milk today.");

  const unfit = await family(errand(false, " "));
  expect((await (await unfit.begun()).context()).problem).toBe(
    "permit cannot start. The item must be some words.",
  );
  expect(await unfit.children()).toEqual([]);
});

test("an output that does not fit is refused, and never reaches the parent", async () => {
  const it = await family();
  const { node, run } = await it.begun();
  await it.decide(node, "approved", "x");
  expect(await it.children()).toMatchObject([{ status: "active", state: "asking" }]);
  expect(await it.journal(run)).toHaveLength(1);
});

test("wherever a node dies, the child starts once and its parent is told once", async () => {
  const it = await family();
  for (let boundary = 2, died = true; died; boundary++) {
    await it.db.script(
      "delete from ringfence_runs; delete from permit_notes; delete from ringfence_jobs.job",
    );
    const first = it.node();
    first.killAt(boundary);
    await first.launch().catch(() => {});
    await first.quiet();
    const second = it.node();
    const mend = async () => {
      for (const { data } of await it.jobs())
        if (!data.name.endsWith("timer")) await second.recovery.handle(data);
      await second.quiet();
    };
    if (first.dead) for (let round = 0; round < 2; round++) await mend();
    await Promise.race([
      it.decide(first.dead ? second : first),
      first.dead ? new Promise(() => {}) : first.died,
    ]).catch(() => {});
    died = first.dead;
    if ((await it.children())[0].state === "asking") await it.decide(second);
    await mend();

    expect(await it.children()).toMatchObject([{ status: "done" }]);
    expect(await it.db.query("select item from permit_notes")).toEqual([{ item: "milk" }]);
    const [parent] = await it.db.query("select id from ringfence_runs where flow = 'errand'");
    expect((await it.journal(parent)).map(({ stateAfter }) => stateAfter)).toEqual(["waiting.calm", "done"]);
    if (!died) expect(boundary).toBeGreaterThan(8);
  }
});

test.each([false, true])(
  "a child is stopped when its parent leaves the state (node dies: %s)",
  async (dies) => {
    const it = await family();
    const { node, run } = await it.begun();
    if (dies) node.killAt(2);
    await Promise.race([act(run, "LEAVE").catch(() => {}), node.died]);
    await node.quiet();
    if (dies) {
      expect(await it.children()).toMatchObject([{ status: "active" }]);
      await it
        .node()
        .recovery.handle((await it.jobs()).find(({ data }) => data.name.startsWith("stop:")).data);
    }
    const [child] = await it.children();
    expect((await it.stored(child)).snapshot).toMatchObject({ status: "abandoned", timers: {} });
    expect(await it.db.query("select from ringfence_runs where approval_since is not null")).toEqual([]);
  },
);

test("a parked parent keeps its child, and gets the result when it goes on", async () => {
  const it = await family();
  const { node, run, context } = await it.begun();
  await act(run, "BREAK");
  await node.quiet();
  await it.decide(node);
  expect(await expire(it.db, node.clock.now() + DAY_MS, 10)).toBe(0);

  await unpark(run, { key: "2:fail", outcome: { status: "done", output: null } });
  await node.quiet();
  expect((await context()).by).toBe("supervisor");
  expect(await it.children()).toHaveLength(1);
});

test("a voice flow's child goes on after the caller has hung up", async () => {
  const it = await family(errand(true));
  const { node, run, context } = await it.begun();
  expect(run.view.working).toBe(true);
  await hangUp(run);
  await it.decide(node);
  expect((await context()).by).toBe("supervisor");
});

test("a fork with effects off is given the recorded result, and a child's fork tells no parent", async () => {
  const it = await family();
  const { node, run } = await it.begun();
  await it.decide(node);
  const forkOf = async ({ id }, to) => {
    const record = { ...(await it.stored({ id })), journal: await it.journal({ id }) };
    const made = await fork(node.runtime, record, { to, effects: false, operator: "supervisor" });
    await node.quiet();
    return (await it.stored(made)).snapshot;
  };
  expect(await forkOf(run, 1)).toMatchObject({ status: "done", context: { by: "supervisor" } });
  const children = await it.children();
  expect(children).toHaveLength(1);
  expect(await forkOf(children[0], 2)).not.toHaveProperty("parent");
});

test("erasure takes a caller's children with their runs, or keeps both", async () => {
  const it = await family();
  const { node } = await it.begun();
  const erased = () =>
    erase(it.db, { identity: "ann", confirm: true, includeParked: false, limit: 10 }, node.clock.now());
  expect((await erased()).kept.map(({ why }) => why)).toEqual(["open_work", "open_work"]);
  await it.decide(node);
  expect((await erased()).erased.map(({ flow }) => flow)).toEqual(["errand", "permit"]);
});

test("retention takes a child before its parent", async () => {
  const it = await family();
  const { node } = await it.begun();
  await it.decide(node);
  const left = async () => {
    await expire(it.db, node.clock.now() + DAY_MS, 10);
    return it.db.query("select flow from ringfence_runs");
  };
  expect([await left(), await left()]).toEqual([[{ flow: "errand" }], []]);
});

test("a child gets each value as its parent held it", () => {
  const inputs = {
    cents: money(),
    at: list(time()),
    order: record({ size: choice(["small", "large"]), tip: optional(money()), day: date() }),
    note: optional(money()),
  };
  const flow = defineFlow({
    name: "typed",
    calls: false,
    inputs,
    machine: { initial: "end", states: { end: { type: "final" } } },
  });
  const held = {
    cents: 4005,
    at: ["00:30", "07:00", "12:00", "19:05"],
    order: { size: "large", tip: 7, day: "2030-02-03" },
  };
  expect(childInput(flow, held, START)).toEqual(held);
});

const handed = (value, it) => {
  const machine = { initial: "end", states: { end: { type: "final" } } };
  return childInput(
    defineFlow({ name: "typed", calls: false, inputs: { it: value }, machine }),
    { it },
    START,
  ).it;
};
const price = defineValue({
  kind: "price",
  description: "Dollars",
  examples: ["1"],
  parse: (said) => ({ value: Number(said) * 100 }),
});

test.each([
  [2000.5, "it is 2000.5, and must be whole cents", money()],
  ["2000", 'it is "2000", and must be whole cents', money()],
  [0.5, "must be whole cents", optional(money())],
  [[100, 0.5], "it[1] is 0.5", list(money())],
  [{ tips: ["7"] }, 'it.tips[0] is "7"', record({ tips: list(money()) })],
  [2000, "must be a list", list(money())],
  ["2000 dollars", "must be an object", record({ tip: money() })],
  ["tomorrow", 'would be read as "2030-01-08"', date()],
  ["3:00", 'would be read as "15:00"', time({ between: ["08:00", "18:00"] })],
  ["None", "would be read as left out", optional(personName())],
  [250, "would be read as 25000", price],
])("%j is not given to a child: %s", (held, why, value) => {
  expect(() => handed(value, held)).toThrow(why);
});

test.each([
  ["Ana María O'Neil", personName()],
  ["one.two@example.com", email()],
  ["+442079460958", phone()],
  ["0042", digits(4)],
  [-3, integer({ min: -5 })],
])("%j reaches a child as it is", (held, value) => expect(handed(value, held)).toBe(held));

test("a text is trimmed for a child, and null leaves an optional input out", () => {
  expect(handed(text(), " Soup\n")).toBe("Soup");
  expect(handed(optional(money()), null)).toBeUndefined();
});
