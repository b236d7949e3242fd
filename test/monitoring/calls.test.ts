import { expect, test } from "vitest";
import refund from "../../machines/refund/flow.ts";
import { MODEL_PRICES, scripted } from "../agents/scripted-run.ts";
import { node } from "../approvals/node.ts";
import { cluster } from "../support/cluster.ts";
import { act, CARRIERS, eventually, rig } from "../support/rig.ts";
import { desk } from "./desk.ts";
import { scrape } from "./scrape.ts";

test.each(CARRIERS)(
  "on %s, a call is live until it ends, and each turn's delay is timed",
  async (carrier) => {
    const it = await rig(desk, carrier);
    const call = await it.answered();
    expect((await scrape(it.server)).sum("live_calls")).toBe(1);
    const thought = Promise.withResolvers();
    await call.speak("Hello?", [{ hold: thought.promise }, { say: "Hello." }]);
    await it.clock.advance(700);
    thought.resolve();
    await call.quiet();
    await call.keyIn("1");
    await call.keyIn("9");
    await call.over();

    const { sum, by } = await scrape(it.server);
    expect(by("turn_delay_seconds_count", "carrier", "via")).toEqual({
      [`${carrier} speech`]: 1,
      [`${carrier} keypad`]: 2,
    });
    // The server may learn of the turn's end before the last two frames of the caller's silence.
    expect(sum("turn_delay_seconds_sum", { via: "speech" })).toBeCloseTo(0.72, 1);
    expect(by("calls_started_total", "carrier", "direction")).toEqual({ [`${carrier} inbound`]: 1 });
    expect([sum("calls_ended_total"), sum("live_calls")]).toEqual([1, 0]);
  },
);

test.each([
  ["twilio", "refused", {}],
  ["telnyx", "overflow", { OVERFLOW_NUMBER: "+12025550188" }],
])("on %s, a caller past MAX_CALLS is counted once, as %s", async (carrier, outcome, environment) => {
  const it = await rig(desk, carrier, { MAX_CALLS: "1", ...environment });
  await it.answered();
  const turnedAway = async () =>
    (await scrape(it.server)).by("calls_turned_away_total", "carrier", "outcome");
  const before = await turnedAway();
  expect(before[`${carrier} ${outcome}`]).toBe(0);
  await it.carrier.ring({ ...it.address, repeatWebhook: true });
  await eventually(() => it.logged.join().includes("Refused a call"));
  expect(await turnedAway()).toEqual({ ...before, [`${carrier} ${outcome}`]: 1 });
});

test("a node that takes a call over counts that, and none of the call's past", async () => {
  const it = await cluster(desk);
  const call = await it.answered();
  await call.keyIn("1");
  it.nodes[0].crash();
  await call.playUntil(() => call.events("started").length === 2);
  await call.quiet();
  await call.keyIn("9");
  await call.over();
  await it.nodes[1].server.runtime.idle();

  const { sum, by } = await scrape(it.nodes[1].server);
  expect(by("transitions_total", "event")).toEqual({ END: 1 });
  const names = [
    "calls_started_total",
    "calls_taken_over_total",
    "calls_ended_total",
    "transition_count_per_run_sum",
  ];
  expect(names.map((name) => sum(name))).toEqual([0, 1, 1, 2]);
});

test("tokens, cache hits and cost by state are those that were booked, at the prices set", async () => {
  const each = { textIn: 1, textCached: 0, textOut: 1, audioIn: 1, audioCached: 0, audioOut: 1 };
  const it = await rig(desk, "twilio", { MODEL_PRICES: JSON.stringify({ "gpt-realtime-2.1": each }) });
  const call = await it.answered();
  await call.turn("next", [act("NEXT")]);
  const rows = () => it.db.query("select * from ringfence_usage where kind = 'response'");
  await eventually(async () => (await rows()).length === 3);

  const { sum } = await scrape(it.server);
  for (const state of ["first", "second"]) {
    const booked = (await rows()).filter((row) => row.state === state);
    const [input, cached, output] = ["input", "cached", "output"].map((kind) => {
      const total = sum(`${kind}_tokens_total`, { flow: "desk", state, model: "gpt-realtime-2.1" });
      expect(total).toBe(booked.reduce((all, row) => all + row[`${kind}_tokens`], 0));
      return total;
    });
    const dollars = sum("cost_dollars_total", { state, model: "gpt-realtime-2.1" });
    expect(dollars).toBeCloseTo((input - cached + output) / 1e6, 9);
  }
  expect(sum("cached_tokens_total", { state: "first" })).toBeGreaterThan(0);
});

test.each([
  ["at its price", MODEL_PRICES, [{ "awaitingApproval.onHold scripted": 0.0003 }, {}]],
  ["as unpriced", undefined, [{}, { scripted: 1 }]],
])("an agent's work is counted %s", async (_, prices, expected) => {
  const model = await scripted([{ json: { summary: "A lamp." }, usage: { input: 100, output: 10 } }]);
  const it = await node(refund, { env: { ...model.settings, MODEL_PRICES: prices } });
  await (await it.ring()).enter({
    SUBMIT_ORDER: { orderId: "2345" },
    SUBMIT_ZIP: { zip: "94107" },
    CLASSIFY: { reason: "damaged" },
  });
  const { sum, by } = await scrape(it);
  expect([sum("input_tokens_total"), sum("output_tokens_total")]).toEqual([100, 10]);
  expect([by("cost_dollars_total", "state", "model"), by("unpriced_usage_total", "model")]).toEqual(expected);
});

test("a model cannot make a label, and its fall is counted", async () => {
  const it = await rig(desk);
  const call = await it.answered();
  await call.turn("Hello?", [act("INVENTED"), act("ALSO_INVENTED"), { call: "invented", args: {} }]);
  await call.speak("Hello?", [{ fail: "insufficient_quota" }]);
  await eventually(() => call.events("voice").length === 2);

  const { text, sum, by } = await scrape(it.server);
  expect(text).not.toMatch(/invented/i);
  expect(by("transition_failures_total", "event", "reason")).toEqual({
    "(undeclared) unknown_action": 2,
    "(undeclared) unknown_tool": 1,
  });
  expect(sum("tool_call_seconds_count", { outcome: "refused" })).toBe(3);
  expect([by("voice_failures_total", "voice"), by("voice_fallbacks_total", "voice")]).toEqual([
    { openai: 1 },
    { openai: 1 },
  ]);
});
