import { lookup } from "ringfence";
import { expect, test } from "vitest";
import { History } from "../../src/call/history.ts";
import { lookupEffect } from "../../src/core/forms/offer.ts";
import { STOCK_LINES } from "../../src/core/stock-lines.ts";
import { callTool } from "../../src/membrane/membrane.ts";
import { shop } from "../faults/shop.ts";
import { liveRun } from "../support/live-run.ts";
import { eventually, rig } from "../support/rig.ts";

const HOURS = { call: "getHours", args: {} };
const QUIET = { omitSilence: true };

test("eight tool calls of a reply are run, and after six replies of them the caller is offered the keypad", async () => {
  let runs = 0;
  const it = await rig(shop({ hours: () => ++runs }));
  const call = await it.answered(QUIET);
  await call.turn("hours?", Array(9).fill(HOURS));
  expect(runs).toBe(8);
  await call.turn("hours?", ...Array(5).fill([HOURS]));
  expect([runs, call.said().at(-1)]).toEqual([13, "All right."]);
  await call.turn("hours?", ...Array(7).fill([HOURS]));
  expect([runs, call.said().join(" ")]).toEqual([19, expect.stringContaining(STOCK_LINES.stuck)]);
  it.expectNoViolations();
});

test("an event of more than 16 MiB ends the model's session, and another takes the call", async () => {
  const it = await rig(shop());
  const call = await it.answered(QUIET);
  const padded = (mib) => ({ type: "input_audio_buffer.cleared", event_id: "x".repeat(mib * 1024 * 1024) });
  it.openai.sessions[0].send(padded(15.5));
  await call.turn("hello");
  expect(it.openai.sessions).toHaveLength(1);
  it.openai.sessions[0].send(padded(16));
  await eventually(() => it.openai.sessions.length === 2);
  await call.keyIn("4711#");
  expect(call.state).toBe("chosen");
});

test("a tool's arguments may have 16,000 characters, and a look-up's result 32,000", async () => {
  let length = 32_000;
  const wrapping = JSON.stringify({ ok: true, result: "" }).length;
  const it = await liveRun(shop({ hours: () => "x".repeat(length - wrapping) }));
  expect((await it.tool("getHours")).reason).toBeUndefined();
  length++;
  expect((await it.tool("getHours")).reason).toBe("unavailable");

  async function choose(id, length) {
    const text = '{"action":"CHOOSE","params":{"item":"4711"}}'.padEnd(length);
    const origin = { source: "model", turn: it.run.view.turn, correlationId: id };
    return (await callTool(it.run, { id, name: "take_action", arguments: text }, origin)).output.success;
  }
  expect([await choose("long", 16_001), await choose("fits", 16_000)]).toEqual([false, true]);
});

test("a look-up for offers has two tries of 5 s, and gives at most 50", async () => {
  const rows = Array.from({ length: 51 }, (_, seat) => ({ seat }));
  const seats = lookup({ description: "Seats", run: () => rows });
  const { run, timeoutMs, retry } = lookupEffect({ lookup: seats, say: "{seat}", short: "{seat}" });
  expect([timeoutMs, retry.attempts]).toEqual([5_000, 2]);
  expect(await run({ context: {}, params: {} }, {})).toEqual(rows.slice(0, 50));
});

test("a new session is told the last 80 messages, of 2,000 characters each", () => {
  const history = new History();
  const texts = Array.from({ length: 81 }, (_, at) => String(at).padEnd(2_001, "."));
  for (const text of texts) history.add({ from: "caller", text });
  expect(history.words.map(({ text }) => text)).toEqual(texts.slice(1).map((text) => text.slice(0, -1)));
});
