import { randomUUID } from "node:crypto";
import { defineFlow } from "ringfence";
import { describe, expect, onTestFinished, test } from "vitest";
import { priceOf } from "../../src/call/cost/usage.ts";
import { startServer } from "../../src/server/server.ts";
import { readSettings } from "../../src/server/settings.ts";
import { readUsage } from "../../src/voice/openai/usage-reports.ts";
import { act, CARRIERS, eventually, rig } from "../support/rig.ts";

const flow = defineFlow({
  name: "desk",
  actions: { NEXT: { key: "1" } },
  machine: {
    initial: "first",
    states: { first: { on: { NEXT: "second" } }, second: { on: { NEXT: "first" } } },
  },
});
const never = { hold: new Promise(() => {}) };

async function booked(it, count) {
  const rows = () => it.db.query("select * from ringfence_usage order by at, seq, kind desc");
  await eventually(async () => (await rows()).length >= count);
  return rows();
}

describe("a report", () => {
  const { prices } = readSettings({ MODEL_PRICES: '{"mine":{"audioIn":6,"textOut":10}}' });
  const input = { text_tokens: 1_000, audio_tokens: 300 };
  const cached = { cached_tokens: 700, cached_tokens_details: { text_tokens: 600, audio_tokens: 100 } };
  const full = {
    input_tokens: 1_300,
    output_tokens: 250,
    input_token_details: { ...input, ...cached },
    output_token_details: { text_tokens: 50, audio_tokens: 200 },
  };
  const heard = {
    type: "tokens",
    input_tokens: 20,
    output_tokens: 5,
    input_token_details: { audio_tokens: 20 },
  };

  test.each([
    // 400 × 4 + 600 × 0.4 + 50 × 24 in text, and 200 × 32 + 100 × 0.4 + 200 × 64 in audio.
    ["of text, audio and cached tokens", full, "gpt-realtime-2.1", 22_280],
    ["of a model with no price", full, "another", null],
    ["of a model that lacks one of the prices", full, "mine", null],
    [
      "that does not split its cache",
      { ...full, input_token_details: { ...input, cached_tokens: 7 } },
      "gpt-realtime-2.1",
      null,
    ],
    ["whose parts exceed its total", { ...full, input_tokens: 10 }, "gpt-realtime-2.1", null],
    ["that is unreadable", { input_tokens: "many" }, "gpt-realtime-2.1", null],
    ["that is missing", undefined, "gpt-realtime-2.1", null],
  ])("%s has its price, or none", (_, report, model, micros) => {
    expect(priceOf(readUsage(report, "response", model), prices)).toBe(micros);
  });

  test.each([
    [{ type: "duration", seconds: 20 }, "gpt-transcribe", 1_500],
    [heard, "mine", 170],
    [heard, "gpt-transcribe", null],
  ])("of a transcription, %j, has its price on %s", (report, model, micros) => {
    expect(priceOf(readUsage(report, "transcription", model), prices)).toBe(micros);
  });
});

test.each(CARRIERS)("on %s, work is booked to the step and state in which it began", async (carrier) => {
  const each = { textIn: 1, textCached: 0, textOut: 1, audioIn: 1, audioCached: 0, audioOut: 1 };
  const it = await rig(flow, carrier, { MODEL_PRICES: JSON.stringify({ "gpt-realtime-2.1": each }) });
  const call = await it.answered();
  const release = it.openai.holdTranscripts();
  await call.turn("next", [act("NEXT")]);
  release();

  const rows = await booked(it, 4);
  expect(rows.map(({ seq, state, kind, model }) => [seq, state, kind, model])).toEqual([
    [1, "first", "response", "gpt-realtime-2.1"],
    [1, "first", "transcription", "gpt-transcribe"],
    [1, "first", "response", "gpt-realtime-2.1"],
    [2, "second", "response", "gpt-realtime-2.1"],
  ]);
  const [greeting, heard, ...replies] = rows;
  for (const row of [greeting, ...replies])
    expect(row.micros).toBe(row.input_tokens - row.cached_tokens + row.output_tokens);
  // The swap of instructions has voided the cache.
  expect(replies.map((row) => row.cached_tokens)).toEqual([greeting.input_tokens, 0]);
  // 1.2 s, with the padding and the pause, at $0.0045 a minute.
  expect(heard.micros).toBe(90);
  it.expectNoViolations();
});

test("a response is booked although a key or a hang-up cancels it, under the model in the address", async () => {
  const start = async ({ environment, ...options }) => {
    const OPENAI_REALTIME_URL = `${environment.OPENAI_REALTIME_URL}?model=gpt-realtime-1.5`;
    const settings = readSettings({ ...environment, OPENAI_REALTIME_URL });
    const server = await startServer({ ...options, settings });
    onTestFinished(() => server.close());
    return server;
  };
  const it = await rig(flow, "twilio", {}, { start });
  it.script.push([{ say: "Hello." }, never], [{ say: "Second." }, never]);
  const call = await it.dial();
  await eventually(() => call.phone.playing);
  await call.press("1");
  await eventually(() => call.said().includes("Second."));
  await call.phone.hangUp();

  expect(await booked(it, 2)).toMatchObject([
    { state: "first", model: "gpt-realtime-1.5", micros: expect.any(Number) },
    { state: "second", model: "gpt-realtime-1.5", micros: expect.any(Number) },
  ]);
  expect(it.openai.sessions[0].responses.map(({ status }) => status)).toEqual(["cancelled", "cancelled"]);
});

test("a call goes on when its cost cannot be stored, and the log says so once", async () => {
  const it = await rig(flow);
  await it.db.query("alter table ringfence_usage add check (seq < 0)");
  const call = await it.answered();
  await call.turn("next", [act("NEXT")]);
  await it.server.runtime.idle();
  await call.turn("next", [act("NEXT")]);
  expect([call.state, call.activity]).toEqual(["first", "listening"]);
  await it.server.runtime.idle();
  expect(JSON.stringify(it.logged).match(/cost could not be stored/g)).toHaveLength(1);
});

test("the cost of several calls is stored together, and one whose run was erased takes no other's with it", async () => {
  const it = await rig(flow);
  const runId = (await it.answered()).events("started")[0].runId;
  const [{ id }] = await booked(it, 1);
  const tokens = { inputTokens: 3, cachedTokens: 2, outputTokens: 1, micros: null };
  const row = { seq: 9, at: 1_800_000_000_123, state: 'it\'s "so"', kind: "response", model: "m", ...tokens };
  const { usage } = it.server.runtime.services;
  for (const ids of [
    { runId: randomUUID(), id },
    { runId, id },
    { runId, id: randomUUID() },
  ])
    usage.add({ ...row, ...ids });
  await it.server.runtime.idle();
  expect(
    await it.db.query("select at, state, cached_tokens, micros from ringfence_usage where seq = 9"),
  ).toEqual([{ at: new Date(row.at), state: row.state, cached_tokens: 2, micros: null }]);
});

test("the local engine books nothing", async () => {
  const it = await rig(flow, "twilio", { VOICE_MODEL: "local" });
  const call = await it.answered();
  await call.keyIn("1");
  expect([call.state, await booked(it, 0)]).toEqual(["second", []]);
});
