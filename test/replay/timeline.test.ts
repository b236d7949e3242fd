import { readFileSync } from "node:fs";
import { defineFlow, digits, effect, secret, transferTo } from "ringfence";
import { expect, test } from "vitest";
import { assign } from "xstate";
import bank from "../../machines/bank/flow.ts";
import { chartOf } from "../../src/check/chart.ts";
import { retake } from "../../src/core/replay.ts";
import { ringingFact } from "../../src/runtime/ringing.ts";
import { attach, recordEnd } from "../../src/runtime/streams.ts";
import { readTimeline } from "../../src/server/timeline/read-timeline.ts";
import { MAX_REPLAYED } from "../../src/server/timeline/replayed.ts";
import { timelineOf } from "../../src/server/timeline/timeline.ts";
import bank2 from "../fixtures/format-1/bank-2.ts";
import trip2 from "../fixtures/format-2/trip-2.ts";
import { changedTrip } from "./journals.ts";
import { fixture, format1Database, parkedTrip, parkingTrip, site } from "./site.ts";

const titles = ({ steps }) => steps.map(({ title }) => title);

function built(record, flow) {
  const work = timelineOf(record, flow, []);
  for (;;) {
    const { done, value } = work.next();
    if (done) return value;
  }
}

const stored = (start) =>
  readFileSync(fixture("format-2/runs.jsonl"), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))
    .find(start);

/** A record with no I/O. `inputs` are given the snapshot. */
function recordOf(flow, inputs) {
  let [journal, snapshot] = [[], undefined];
  for (const make of [() => ({ kind: "start" }), ...inputs]) {
    const seq = journal.length + 1;
    const input = { id: `i${seq}`, at: seq * 1000, source: "keypad", reason: "", correlationId: "c" };
    const taken = retake(flow, snapshot, { seq, input: { ...input, ...make(snapshot) } });
    snapshot = taken.snapshot;
    journal.push(JSON.parse(JSON.stringify(taken.entry)));
  }
  const id = "00000000-0000-0000-0000-000000000000";
  return { id, flow: flow.name, flowVersion: flow.version, seq: journal.length, snapshot, journal };
}

const act =
  (action, params = {}) =>
  ({ turn }) => ({ kind: "action", action, params, turn });

test("a run with a retry, a consent, an approval and a saga that is undone is told step by step", async () => {
  const flow = changedTrip();
  const it = await site(flow);
  const trip = await it.trip();
  await trip.act("AGREE", {});
  await trip.book("oslo");
  const timeline = await it.api(`/${trip.id}/timeline`);
  expect(timeline).toMatchObject({ effectsAre: "on", identities: ["m1"], unreplayed: null });
  expect(timeline.steps.map(({ title, state, commands }) => [title, state, ...commands])).toEqual([
    ["Call started", "choosing"],
    ["AGREE", "choosing"],
    ["CHOOSE", "quoting", "Starts quote"],
    ["quote needs another try", "quoting", expect.stringMatching(/^Tries quote again in \d/)],
    ["quote done", "terms"],
    ["Required text heard", "terms"],
    ["AGREE", "waiting", "Sets a timer for 10 min", "Records consent"],
    ["Approved by supervisor", "booking", "Cancels a timer", "Starts book (flight)"],
    ["book (flight) done", "booking", "Starts book (hotel)"],
    ["book (hotel) failed", "booking", "Starts book (undo flight)"],
    ["book (undo flight) done", "failed"],
    ["Caller hung up", "failed"],
  ]);
  const [start, refused, chosen, , quoted] = timeline.steps;
  expect([start.said, refused.said, quoted.said]).toEqual([
    ["Where to?"],
    [],
    ["It costs $420.00. Do you agree?"],
  ]);
  expect(refused).toMatchObject({ refusal: { reason: "not_allowed_here" }, replayed: { taken: [] } });
  expect(chosen.replayed.changed).toEqual({ member: "m1", city: "oslo" });
  const arrow = chartOf(flow).arrows.find(({ events }) => events.includes("CHOOSE"));
  expect(chosen.replayed.taken).toEqual(arrow.transitions);
  expect(timeline.consents).toMatchObject([
    { seq: 7, effects: ["book"], answer: { via: "keypad", words: "1" }, spentAt: [8], voidedAt: null },
  ]);
  expect(timeline.effects).toMatchObject([
    { name: "quote", startedSeq: 3, endedSeq: 5, attempts: 2, status: "done", result: { cents: 42_000 } },
    { name: "book (flight)", status: "done", result: "F1", ms: 0 },
    { name: "book (hotel)", status: "failed", result: "There is no room." },
    { name: "book (undo flight)", status: "done", endedSeq: 11 },
  ]);
  expect(timeline.effects[0].ms).toBe(Date.parse(quoted.at) - Date.parse(chosen.at));
});

test("a step is callable just where a fork of it takes a call and has something to ask", async () => {
  const it = await site();
  const trip = await (await it.trip()).book();
  const { steps } = await it.api(`/${trip.id}/timeline`);
  const works = [];
  for (const { seq } of steps) {
    const { id, status } = await it.api(`/${trip.id}/fork`, { to: seq });
    const waiting = await it.api(`/${id}/timeline`);
    expect([waiting.effectsAre, waiting.steps[seq].title]).toEqual(["off", "Forked, with effects off"]);
    works.push(status === "active" && (await it.runtime.use(id, (run) => attach(run, 0))));
  }
  expect(works).toEqual([true, true, true, true, true, true, false, false, false, false]);
  expect(steps.map(({ replayed }) => replayed.callable)).toEqual(works);
});

test("a parked run shows its effect as unknown until an operator settles it", async () => {
  const it = await site(parkingTrip());
  const { id } = await parkedTrip(it);
  const parked = await it.api(`/${id}/timeline`);
  expect(parked.steps[2]).toMatchObject({ title: "quote outcome unknown", commands: ["Parks the run"] });
  expect(parked.effects).toMatchObject([{ status: "unknown", endedSeq: 3 }]);
  expect(parked.steps.map(({ replayed }) => replayed.callable)).toEqual([true, false, false, false]);

  await it.api(`/${id}/settle`, { done: { cents: 1 } });
  const settled = await it.api(`/${id}/timeline`);
  expect(titles(settled).at(-1)).toBe("quote settled as done by admin");
  expect(settled.effects).toMatchObject([{ status: "done", endedSeq: 5, result: { cents: 1 } }]);
});

test("a late result leaves its effect abandoned, and a secret's handle is shown nowhere", () => {
  const flow = defineFlow({
    name: "pin",
    context: { pin: null },
    actions: { PIN: { params: { pin: secret(digits(4)) } } },
    effects: { check: effect(() => true) },
    machine: {
      initial: "asking",
      states: {
        asking: { on: { PIN: { target: "checking", actions: assign({ pin: ({ event }) => event.pin }) } } },
        checking: {
          invoke: { src: "check", input: ({ context }) => context, onDone: "asking", onError: "asking" },
          after: { 500: "asking" },
        },
      },
    },
  });
  const timeline = built(
    recordOf(flow, [
      act("PIN", { pin: { secret: "handle-1" } }),
      ({ timers }) => ({ kind: "timer", key: Object.keys(timers)[0] }),
      ({ opened }) => ({ kind: "effect", key: `${opened}:check`, outcome: { status: "done", output: 7 } }),
    ]),
    flow,
  );
  expect(titles(timeline)).toEqual(["Call started", "PIN", "Time ran out", "check done, too late"]);
  expect(timeline.effects).toMatchObject([
    { input: { pin: "(secret)" }, status: "abandoned", endedSeq: 3, result: 7 },
  ]);
  expect(timeline.steps[1]).toMatchObject({
    detail: { pin: "(secret)" },
    replayed: { changed: { pin: "(secret)" }, callable: false },
  });
  expect(JSON.stringify(timeline)).not.toContain("handle-1");
});

test("a consent that is withdrawn and given again is two, and only the second is spent", async () => {
  const it = await site(
    changedTrip((states) => {
      states.waiting.on["operator.denied"] = "terms";
    }),
  );
  const trip = await it.trip();
  await trip.choose();
  await trip.agree();
  await trip.send("operator", "", ({ snapshot }) => ({
    kind: "decision",
    decision: "denied",
    digest: snapshot.approval.digest,
    operator: "owner",
    note: "",
  }));
  await trip.agree();
  await trip.approve();
  expect((await it.api(`/${trip.id}/timeline`)).consents).toMatchObject([
    { seq: 6, spentAt: [], voidedAt: 7 },
    { seq: 9, spentAt: [10], voidedAt: null },
  ]);
});

test("a transfer is told from its start to the hand-over", async () => {
  const machine = { initial: "connecting", states: { connecting: { entry: transferTo("desk") } } };
  const it = await site(defineFlow({ name: "desk", targets: { desk: "+15555550111" }, machine }));
  const { id } = await it.trip();
  await it.runtime.use(id, async (run) => {
    await run.record(ringingFact(run.snapshot.parting.key, 1_000, "c"));
    await recordEnd(run, "transferred", "c");
  });
  const timeline = await it.api(`/${id}/timeline`);
  expect(titles(timeline)).toEqual([
    "Call started",
    "Transfer ringing",
    "Transfer answered",
    "Call handed over",
  ]);
  expect(timeline.steps[0]).toMatchObject({ commands: ["Transfers to desk"], replayed: { callable: false } });
});

test("cost is added up for each step and for the run", async () => {
  const it = await site();
  const trip = await it.trip();
  await trip.choose();
  await it.db.query(
    `insert into ringfence_usage values ($1, 1, now(), 'choosing', 'a', 100, 40, 10, 100000),
       ($1, 1, now(), 'choosing', 'a', 200, 60, 20, 200000), ($1, 4, now(), 'terms', 'b', 1, 0, 2, null)`,
    [trip.id],
  );
  const { steps, cost } = await it.api(`/${trip.id}/timeline`);
  expect(steps.map((step) => step.cost)).toEqual([
    { responses: 2, inputTokens: 300, cachedTokens: 100, outputTokens: 30, dollars: 0.3, unpriced: 0 },
    null,
    null,
    { responses: 1, inputTokens: 1, cachedTokens: 0, outputTokens: 2, dollars: 0, unpriced: 1 },
  ]);
  expect(cost).toMatchObject({ responses: 3, inputTokens: 301, dollars: 0.3, unpriced: 1 });
});

test("an upgraded run is replayed from its upgrade, and one with no flow not at all", () => {
  const record = stored(({ journal }) => journal.some(({ input }) => input.kind === "upgrade"));
  const at = record.journal.findIndex(({ input }) => input.kind === "upgrade");
  const [served, unserved] = [built(record, trip2), built(record, undefined)];
  expect(served.steps.map(({ version, replayed }) => [version, replayed !== null])).toEqual(
    record.journal.map((_, index) => (index < at ? [1, false] : [2, true])),
  );
  expect(served.unreplayed).toBe(`Steps 1 to ${at} are of trip version 1, which is not served here.`);
  expect(unserved.steps.filter(({ replayed }) => replayed)).toEqual([]);
  expect([titles(unserved), unserved.effects, unserved.consents]).toEqual([
    titles(served),
    served.effects,
    served.consents,
  ]);
});

test("a run that diverges keeps every step, and says where the replay stopped", async () => {
  const it = await site();
  const { id } = await (await it.trip()).book();
  const edited = changedTrip((states) => {
    states.quoting.invoke.onDone.actions = assign({ cents: 1 });
  });
  const { steps, unreplayed } = built(await it.api(`/${id}/record`), edited);
  expect(steps.map(({ replayed }) => replayed?.callable)).toEqual([true, false, false, ...Array(7)]);
  expect(unreplayed).toMatch(/^Step 4 does not replay\. Either trip has changed/);
});

test("the first release's runs have timelines, with their flow or without", async () => {
  const it = await site({ ...bank2, migrations: bank.migrations }, await format1Database());
  for (const { id, flow } of (await it.api("")).runs) {
    const [{ steps, unreplayed }, { seq }] = [await it.api(`/${id}/timeline`), await it.api(`/${id}/record`)];
    expect([steps.length, unreplayed === null]).toEqual([seq, flow === "bank"]);
  }
  const { consents, effects } = await it.api("/2699a939-173f-45b3-8fa0-6e324e0baed2/timeline");
  expect(consents.map(({ action, spentAt }) => [action, spentAt])).toEqual([
    ["CONFIRM", [11]],
    ["ACCEPT_TERMS", [11]],
  ]);
  expect(effects.map(({ name, status }) => `${name} ${status}`)).toEqual([
    "signIn done",
    "checkEligibility done",
    "transfer done",
  ]);
  expect((await it.api("/e75345f1-1252-4154-a899-8f89cee6610b/timeline")).effects.at(-1).status).toBe(
    "unknown",
  );
});

test("a long journal is given whole, is replayed only so far, and lets other work in meanwhile", async () => {
  const flow = changedTrip();
  const record = recordOf(flow, Array(MAX_REPLAYED + 9).fill(act("call.repeat")));
  let turns = 0;
  const count = () => {
    turns += 1;
    waiting = setImmediate(count);
  };
  let waiting = setImmediate(count);
  const services = { db: { query: async () => [] } };
  const { steps, unreplayed } = await readTimeline({ services, flowFor: async () => flow }, record);
  clearImmediate(waiting);
  expect([steps.length, steps.filter(({ replayed }) => replayed).length]).toEqual([1_010, 1_000]);
  expect(unreplayed).toBe("Only the first 1,000 steps are replayed.");
  expect(turns).toBeGreaterThan(1);
});
