import { effect } from "ringfence";
import { describe, expect, test } from "vitest";
import { OVERTIME_MS } from "../../src/call/patience.ts";
import { STOCK_LINES } from "../../src/core/stock-lines.ts";
import { readSettings } from "../../src/server/settings.ts";
import { addUsages } from "../../src/store/usage-store.ts";
import { chosen, lastInput, shop } from "../faults/shop.ts";
import { cluster } from "../support/cluster.ts";
import { act, eventually, rig } from "../support/rig.ts";

const FREE = { textIn: 0, textCached: 0, textOut: 0, audioIn: 0, audioCached: 0, audioOut: 0, minutes: 0 };
/** Only the model's speech costs anything. */
const ENV = {
  MAX_CALL_COST: "1",
  MODEL_PRICES: JSON.stringify({ "gpt-realtime-2.1": { ...FREE, audioOut: 10_000 }, "gpt-transcribe": FREE }),
};
const LIMIT_MICROS = 1_000_000;
/** The emulator counts a token for each 50 ms, which is a cent. */
const costing = (cents, say = "Well.") => ({ say, ms: cents * 50 });
const QUIET = { omitSilence: true };

const spent = async (it) => Number((await it.db.query("select sum(micros) from ringfence_usage"))[0].sum);

async function expectEnded(call, cause, ...lastWords) {
  await call.over();
  expect(call.said().slice(-1 - lastWords.length)).toEqual([...lastWords, STOCK_LINES.atLimit]);
  expect([(await lastInput(call)).cause, call.phone.endedBy]).toEqual([cause, "server"]);
}

describe("MAX_CALL_COST", () => {
  test("lets a call go on a cent below it, and ends it with a word when it is reached", async () => {
    const it = await rig(shop(), "twilio", ENV);
    it.script.push([costing(99)]);
    const call = await it.answered(QUIET);
    await eventually(async () => (await spent(it)) === LIMIT_MICROS - 10_000);
    expect(call.activity).toBe("listening");
    await call.speak("and?", [costing(1, "That is all.")]);
    await expectEnded(call, "cost_limit", "That is all.");
    expect(await spent(it)).toBe(LIMIT_MICROS);
    expect((await it.answered(QUIET)).activity).toBe("listening");
    it.expectNoViolations();
  });

  test("asks for no reply after a tool call that has reached it", async () => {
    const it = await rig(shop(), "twilio", ENV);
    const call = await it.answered(QUIET);
    await call.speak("item 4711", [costing(100), act("CHOOSE", { item: "4711" })]);
    await expectEnded(call, "cost_limit", "Well.");
    expect(it.openai.sessions[0].responses).toHaveLength(2);
  });

  test("waits for the result of a write, and for the model to have told it", async () => {
    const write = Promise.withResolvers();
    const it = await rig(shop({ order: () => write.promise }), "twilio", ENV);
    const call = await chosen(it, QUIET);
    await call.speak("yes", [costing(100), act("ORDER")], [{ say: "It is ordered.", ms: 300 }]);
    await eventually(() => call.state === "ordering");
    write.resolve("R7");
    await expectEnded(call, "cost_limit", "It is ordered.");
  });

  test("but only for two minutes", async () => {
    const write = Promise.withResolvers();
    const effects = { order: effect(() => write.promise, { timeoutMs: 2 * OVERTIME_MS }) };
    const it = await rig(shop({ effects }), "twilio", ENV);
    const call = await chosen(it, QUIET);
    await call.speak("yes", [costing(100), act("ORDER")]);
    await eventually(() => call.state === "ordering");
    await it.clock.advance(OVERTIME_MS - 1_000);
    expect(call.said()).not.toContain(STOCK_LINES.atLimit);
    await it.clock.advance(1_000);
    await expectEnded(call, "cost_limit");
    write.resolve("R7");
  });

  test("counts what the call cost at the node that died", async () => {
    const it = await cluster(shop(), "telnyx", ENV);
    it.script.push([costing(60)]);
    const call = await it.answered(QUIET);
    await eventually(async () => (await spent(it)) === 600_000);
    it.script.push([costing(39, "Which item, again?")]);
    it.nodes[0].crash();
    await call.playUntil(() => call.said().includes("Which item, again?"));
    await call.quiet();
    expect(call.activity).toBe("listening");
    await call.speak("hm", [costing(1)]);
    await expectEnded(call, "cost_limit");
  });

  test("counts what an effect's agent has booked", async () => {
    const order = async () => {
      const [{ id: runId }] = await it.runs();
      const tokens = { inputTokens: 1, cachedTokens: 0, outputTokens: 1, micros: LIMIT_MICROS };
      const place = { id: crypto.randomUUID(), runId, seq: 99, at: 0, state: "ordering" };
      await addUsages(it.db, [{ ...place, ...tokens, kind: "agent", model: "text" }]);
    };
    const it = await rig(shop({ order }), "twilio", ENV);
    const call = await chosen(it, QUIET);
    await call.press("1");
    await expectEnded(call, "cost_limit");
    expect(call.state).toBe("ordered");
  });

  test("is refused with a model that has no price, as it would never be reached", () => {
    const env = { OPENAI_API_KEY: "key", OPENAI_REALTIME_MODEL: "mine", MAX_CALL_COST: "$2.50" };
    expect(() => readSettings(env)).toThrow(/has no price.*MODEL_PRICES/);
    expect(readSettings({ ...env, MODEL_PRICES: '{"mine":{}}' }).callLimits.micros).toBe(2_500_000);
  });
});

test("MAX_CALL_STEPS lets a call go on one step below it, and ends it with a word at it", async () => {
  const it = await rig(shop(), "twilio", { MAX_CALL_STEPS: "10" });
  const call = await it.answered(QUIET);
  const lookUps = (count) => Array(count).fill({ call: "getHours", args: {} });
  const steps = async () => (await call.journal()).at(-1).seq;
  await call.turn("hours?", lookUps(4));
  await call.turn("hours?", lookUps(9 - (await steps())));
  expect([await steps(), call.activity]).toEqual([9, "listening"]);
  await call.speak("hours?", lookUps(1));
  await expectEnded(call, "step_limit");
});

test.each([
  ["MAX_CALL_COST", ["0.01", ".5", "10000"], ["0", "0.009", "10000.01", "2,50", "-1", "1e3", "free"]],
  ["MAX_CALL_STEPS", ["10", "10000000"], ["9", "10000001", "1.5"]],
  ["OVERFLOW_NUMBER", ["+1 (555) 555-0188", "sips:a@example.com"], ["5555550188", "sip:a b", "desk"]],
])("%s takes only what it can use", (name, good, bad) => {
  for (const value of good) expect(() => readSettings({ [name]: value })).not.toThrow();
  for (const value of bad) expect(() => readSettings({ [name]: value })).toThrow(`${name} must be`);
});
