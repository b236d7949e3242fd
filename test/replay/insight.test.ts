import { defineFlow, effect, hangUp, lookup, transferTo } from "ringfence";
import { describe, expect, test } from "vitest";
import { chartOf } from "../../src/check/chart.ts";
import { recordEnd } from "../../src/runtime/streams.ts";
import { INSIGHT_MS, readInsight } from "../../src/server/insight/read-insight.ts";
import { MAX_RUNS, SLICE_STEPS } from "../../src/store/insight/sample.ts";
import { ENGINES, newDatabase } from "../support/databases.ts";
import { changedTrip } from "./journals.ts";
import { format1Database, parkedTrip, parkingTrip, site } from "./site.ts";

const NONE = { finished: 0, transferred: 0, dropped: 0, unanswered: 0, parked: 0, open: 0 };

let finishWork = () => {};

const desk = defineFlow({
  name: "desk",
  targets: { person: "+15555550111" },
  actions: { BYE: {}, PERSON: {}, ASK: {}, LATER: {}, WORK: {}, CHECK: {}, TIDY: {}, NEVER: {} },
  effects: {
    work: effect(() => new Promise((resolve) => (finishWork = resolve)), { timeoutMs: 60_000 }),
    tidy: effect(() => null),
  },
  machine: {
    initial: "menu",
    states: {
      menu: {
        on: {
          BYE: "goodbye",
          PERSON: "connecting",
          ASK: "request",
          LATER: "later",
          WORK: "working",
          CHECK: "checking",
          TIDY: "untidy",
          NEVER: { guard: () => false, target: "goodbye" },
          "call.ended": "gone",
          "call.voicemail": "goodbye",
        },
      },
      connecting: { entry: transferTo("person"), on: { "call.transfer.caller_gone": "gone" } },
      request: {
        meta: { approval: { title: "May I?" } },
        after: { 60000: "gone" },
        on: { "operator.approved": "goodbye" },
        initial: "holding",
        states: { holding: { on: { "call.ended": "queued" } }, queued: {} },
      },
      later: { entry: hangUp(), on: { "call.ended": "gone" } },
      working: { invoke: { src: "work", onDone: "goodbye", onError: "gone" } },
      checking: { invoke: { src: "work", onDone: "menu", onError: "gone" } },
      untidy: { on: { "call.ended": "tidying" } },
      tidying: { invoke: { src: "tidy", onDone: "gone", onError: "gone" } },
      goodbye: { type: "final", meta: { say: "Goodbye." } },
      gone: { type: "final" },
    },
  },
});

const end = (it, { id }, cause = "caller_hung_up") => it.runtime.use(id, (run) => recordEnd(run, cause, "c"));

/** It does not wait for effects, as `act` does. */
const ask = (it, { id }, action) =>
  it.runtime.use(id, (run) => {
    const envelope = { id: action, source: "keypad", reason: "", correlationId: "c" };
    return run.record({ ...envelope, kind: "action", action, params: {}, turn: run.snapshot.turn });
  });

const statesOf = ({ states }) => Object.fromEntries(states.map((it) => [it.state, it]));

test.each([
  ["is still on the line", [], "open"],
  ["hangs up, which the flow takes to a final state", ["end"], "dropped", "menu"],
  ["falls silent", ["end silence"], "dropped", "menu"],
  ["hangs up, and the flow tidies up", ["TIDY", "end"], "dropped", "untidy"],
  ["hears the goodbye out", ["BYE", "end flow_finished"], "finished"],
  ["hangs up during the goodbye", ["BYE", "end"], "finished"],
  ["hangs up just before the flow would", ["LATER", "end"], "finished"],
  ["is transferred", ["PERSON", "end transferred"], "transferred"],
  ["hangs up while a transfer rings", ["PERSON", "end"], "dropped", "connecting"],
  ["leaves a request", ["ASK", "end"], "open"],
  ["leaves a request that is approved", ["ASK", "end", "approve"], "finished"],
  ["leaves a request that runs out", ["ASK", "end", "wait"], "finished"],
  ["leaves during the flow's last work", ["WORK", "end", "finish"], "finished"],
  ["leaves during work that leads to a question", ["CHECK", "end", "finish"], "dropped", "checking"],
  ["does not pick up", ["end no_answer"], "unanswered"],
  ["is a voicemail", ["voicemail", "end flow_finished"], "unanswered"],
])("a caller who %s", async (_, moves, outcome, state) => {
  const it = await site(desk);
  const call = await it.trip();
  for (const [move, cause] of moves.map((words) => words.split(" "))) {
    if (move === "end") await end(it, call, cause);
    else if (move === "approve") await call.approve();
    else if (move === "wait") await it.clock.advance(60_000);
    else if (move === "finish") finishWork(null);
    else if (move === "voicemail")
      await call.send("carrier", "", () => ({ kind: "answered_by", verdict: "voicemail" }));
    else await ask(it, call, move);
  }
  await it.runtime.idle();
  const { runs, outcomes, states } = await it.get("/insight/desk");
  expect([runs, outcomes]).toEqual([1, { ...NONE, [outcome]: 1 }]);
  expect(states.flatMap((it) => (it.dropped ? [[it.state, it.dropped]] : []))).toEqual(
    state ? [[state, 1]] : [],
  );
  const listed = await it.api(`?flow=desk&droppedIn=${state ?? "menu"}`);
  expect(listed.runs.map(({ id }) => id)).toEqual(state ? [call.id] : []);
});

test("a stay ends when its state is left, or with the call if the run is over, and not at a refusal", async () => {
  const it = await site(desk);
  for (const seconds of [1, 2, 3, 10]) {
    const call = await it.trip();
    await it.clock.advance(500);
    await call.act("NEVER", {});
    await it.clock.advance(seconds * 1_000 - 500);
    await call.act("BYE", {});
    await it.clock.advance(700);
    await call.hangUp();
  }
  const [asking] = [await it.trip(), await it.trip()];
  await it.clock.advance(4_000);
  await asking.act("ASK", {});
  await it.clock.advance(2_000);
  await asking.hangUp();
  await it.clock.advance(30_000);
  await asking.approve();

  const insight = await it.get("/insight/desk");
  expect(insight.states.map(({ state, runs, time }) => [state, runs, time])).toEqual([
    ["menu", 6, { stays: 5, medianMs: 3_000, p90Ms: 7_600, totalMs: 20_000 }],
    ["goodbye", 5, { stays: 4, medianMs: 700, p90Ms: 700, totalMs: 2_800 }],
    ["request.holding", 1, { stays: 1, medianMs: 2_000, p90Ms: 2_000, totalMs: 2_000 }],
    ["request.queued", 1, { stays: 1, medianMs: 30_000, p90Ms: 30_000, totalMs: 30_000 }],
  ]);
  const { transitions } = chartOf(desk).arrows.find(({ events }) => events.includes("NEVER"));
  expect(insight.failures).toEqual([
    {
      state: "menu",
      event: "NEVER",
      reason: "guard_refused",
      count: 4,
      tries: 4,
      transitions: [transitions[1]],
    },
  ]);
});

describe.each(Object.keys(ENGINES))("on %s", (engine) => {
  test("failures count each request and each saga once, whatever text a model sent, and forks are left out", async () => {
    const flow = changedTrip();
    const it = await site(flow, { db: await newDatabase(engine) });
    const [rome, oslo] = [await it.trip(), await it.trip()];
    await rome.act("CHOOSE", { member: "m1", city: "\0\ud800\\u0000\\ud" });
    await rome.act("FLY\0", {});
    await rome.book();
    await oslo.book("oslo");
    await it.api(`/${oslo.id}/fork`, { to: 1 });

    const { runs, outcomes, failures } = await it.get("/insight/trip");
    const on = (event) => chartOf(flow).arrows.find(({ events }) => events.includes(event)).transitions;
    expect([runs, outcomes]).toEqual([2, { ...NONE, finished: 2 }]);
    expect(failures.map(Object.values)).toEqual([
      ["booking", "book", "failed", 1, 2, on("book failed")],
      ["choosing", "CHOOSE", "invalid_params", 1, 3, on("CHOOSE")],
      ["choosing", "FLY\ufffd", "unknown_action", 1, 1, []],
    ]);
  });
});

test("a parked run is no drop-out, and its stay has not ended", async () => {
  const it = await site(parkingTrip());
  await parkedTrip(it);
  const insight = await it.get("/insight/trip");
  expect(insight.outcomes).toEqual({ ...NONE, parked: 1 });
  expect(statesOf(insight).quoting).toMatchObject({ runs: 1, dropped: 0, time: null });
  expect(insight.failures).toMatchObject([{ state: "quoting", event: "quote", reason: "unknown" }]);
});

test("parallel regions each get the drop-out, the time and the cost, and a failure goes to its own", async () => {
  const it = await site(
    defineFlow({
      name: "both",
      actions: { NEXT: {}, NEVER: {} },
      tools: { hours: lookup({ description: "The hours", run: () => "9 to 5" }) },
      machine: {
        type: "parallel",
        states: {
          talk: {
            initial: "first",
            states: {
              first: { on: { NEXT: "passing", NEVER: { guard: () => false, target: "second" } } },
              passing: { always: "second" },
              second: { meta: { tools: ["hours"] } },
            },
          },
          watch: { initial: "idle", states: { idle: {} } },
        },
      },
    }),
  );
  const call = await it.trip();
  await call.act("NEVER", {});
  await call.send("model", "", () => ({ kind: "lookup", tool: "hours", params: {} }));
  await it.clock.advance(1_000);
  await call.act("NEXT", {});
  await it.clock.advance(2_000);
  await call.hangUp();
  await it.db.query(
    `insert into ringfence_usage values ($1, 1, now(), 'talk.first,watch.idle', 'a', 10, 4, 1, 100000),
       ($1, 4, now(), 'talk.second,watch.idle', 'a', 20, 6, 2, 200000),
       ($1, 4, now(), 'talk.second,watch.idle', 'b', 1, 0, 1, null)`,
    [call.id],
  );

  const { outcomes, states, cost, failures } = await it.get("/insight/both");
  expect(outcomes).toEqual({ ...NONE, dropped: 1 });
  expect(states.map((it) => [it.state, it.runs, it.dropped, it.time?.totalMs, it.cost.dollars])).toEqual([
    ["talk.first", 1, 0, 1_000, 0.1],
    ["talk.passing", 1, 0, undefined, 0],
    ["talk.second", 1, 1, 2_000, 0.2],
    ["watch.idle", 1, 1, 3_000, 0.3],
  ]);
  expect(cost).toEqual({
    responses: 3,
    inputTokens: 31,
    cachedTokens: 10,
    outputTokens: 4,
    dollars: 0.3,
    unpriced: 1,
  });
  expect(failures.map(({ state, event }) => `${state} ${event}`)).toEqual([
    "talk.first NEVER",
    "talk.first hours",
    "watch.idle hours",
  ]);
  const found = async (state) => (await it.api(`?flow=both&droppedIn=${state}`)).runs.length;
  expect(await Promise.all(["talk", "watch.idle", "talk.first", "tal", "%00"].map(found))).toEqual([
    1, 1, 0, 0, 0,
  ]);
});

test("a flow with no runs gives zeros, filters choose runs, and bad requests say what is wrong", async () => {
  const it = await site();
  const cost = { responses: 0, inputTokens: 0, cachedTokens: 0, outputTokens: 0, dollars: 0, unpriced: 0 };
  const zeros = { code: 200, flow: "trip", runs: 0, capped: false, outcomes: NONE, cost };
  expect(await it.get("/insight/trip")).toEqual({ ...zeros, states: [], failures: [] });
  await it.trip();
  await it.clock.advance(1);
  await it.trip();
  const count = async (query) => (await it.get(`/insight/trip?${query}`)).runs;
  const since = `since=${new Date(it.clock.now()).toISOString()}`;
  expect(await Promise.all([since, "version=1", "version=2"].map(count))).toEqual([1, 2, 0]);
  for (const name of ["bank", "%00"]) expect((await it.get(`/insight/${name}`)).code).toBe(404);
  for (const version of ["0", "x", "1.5", "99999999999"])
    expect(await it.get(`/insight/trip?version=${version}`)).toEqual({
      code: 400,
      error: "version must be a version's number.",
    });
  expect(await it.api("?droppedIn=terms")).toEqual({ code: 400, error: "droppedIn needs flow." });
});

test("the first release's runs are counted, with no flow at hand", async () => {
  const it = await site(changedTrip(), await format1Database());
  const insight = await it.get("/insight/bank");
  expect(insight.outcomes).toEqual({ ...NONE, finished: 1, dropped: 1, parked: 1, open: 1 });
  expect(statesOf(insight).awaitingId).toMatchObject({ runs: 4, dropped: 1 });
});

test("only the newest runs are counted, and fewer once time is up", async () => {
  const it = await site();
  await (await it.trip()).hangUp();
  await it.clock.advance(1);
  const { id } = await it.trip();
  await it.db.query(
    `with copies as (
       insert into ringfence_runs (id, flow, flow_version, status, state, seq, snapshot, started_at, updated_at)
       select gen_random_uuid(), flow, 1, status, state, seq, snapshot, started_at, updated_at
       from ringfence_runs, generate_series(2, $2::integer) where id = $1 returning id
     )
     insert into ringfence_journal select copies.id, seq, input_id, at, source, reason, correlation_id, input,
       verdict, hint, state_before, state_after, entered, commands from copies, ringfence_journal where run_id = $1`,
    [id, MAX_RUNS],
  );
  expect(await it.get("/insight/trip")).toMatchObject({
    capped: true,
    outcomes: { ...NONE, open: MAX_RUNS },
  });

  let now = 0;
  const clock = { now: () => (now += INSIGHT_MS) };
  const slow = Object.create(it.runtime, {
    services: { value: { ...it.runtime.services, clock } },
    flows: { value: it.runtime.flows },
    flowFor: { value: async () => undefined },
  });
  const since = new Date(it.clock.now()).toISOString();
  expect(await it.get(`/insight/trip?since=${since}`)).toMatchObject({ capped: false, runs: MAX_RUNS });
  expect(await readInsight(slow, { flow: "trip", since })).toMatchObject({ capped: true, runs: SLICE_STEPS });
});

test("any token is told whose it is, and insight needs the permission to view", async () => {
  const it = await site();
  const added = await it.routes.request("/operators", {
    method: "POST",
    headers: { authorization: "Bearer token" },
    body: JSON.stringify({ name: "owner", permissions: ["approve"] }),
  });
  const { token } = await added.json();
  expect([await it.get("/me"), await it.get("/me", token)]).toEqual([
    { code: 200, name: "admin", permissions: ["view", "administer"], operator: false },
    { code: 200, name: "owner", permissions: ["approve"], operator: true },
  ]);
  expect([(await it.get("/me", "wrong")).code, (await it.get("/insight/trip", token)).code]).toEqual([
    401, 403,
  ]);
});

test("requests for insight take turns at the database, and too many at once are turned away", async () => {
  const it = await site();
  await it.trip();
  const gate = Promise.withResolvers();
  const query = it.db.query.bind(it.db);
  let begun = 0;
  it.db.query = async (sql, params) => {
    if (sql.startsWith("with") && ++begun) await gate.promise;
    return query(sql, params);
  };
  const asked = Array.from({ length: 33 }, () => it.get("/insight/trip"));
  expect([(await Promise.race(asked)).code, begun]).toEqual([503, 1]);
  gate.resolve();
  expect((await Promise.all(asked)).filter(({ runs }) => runs === 1)).toHaveLength(32);
});
