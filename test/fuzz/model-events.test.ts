import * as fc from "fast-check";
import { RealtimeEmulator } from "ringfence/testing";
import { expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { priceOf } from "../../src/call/cost/usage.ts";
import { briefingOf } from "../../src/membrane/briefing.ts";
import { readSettings } from "../../src/server/settings.ts";
import { FakeClock } from "../../src/testing/fake-clock.ts";
import { realtimeModel } from "../../src/voice/openai/realtime-model.ts";
import { never, shop } from "../faults/shop.ts";
import { capturedLog } from "../support/live-run.ts";
import { pureRun } from "../support/pure-run.ts";
import { anyJson, jsonIn, onTheWire, runs, someAudio } from "./damage.ts";

const WORDS = "zebrazebrazebra";
const DELTA = "response.output_audio.delta";
const TRANSCRIBED = "conversation.item.input_audio_transcription.completed";
const ITEM = { response_id: "r1", item_id: "i1", output_index: 0, content_index: 0 };
const TOKENS = {
  input_tokens: 90,
  output_tokens: 40,
  input_token_details: { audio_tokens: 30, cached_tokens: 20, cached_tokens_details: { audio_tokens: 5 } },
  output_token_details: { audio_tokens: 25 },
};
const CALL = { type: "function_call", status: "completed", call_id: "c1", name: "x", arguments: "{}" };

const usage = fc.oneof(
  fc.constant(TOKENS),
  fc.oneof(fc.double(), anyJson).map((seconds) => ({ type: "duration", seconds })),
);
const events = fc.oneof(
  { weight: 4, arbitrary: someAudio.map((delta) => ({ type: DELTA, event_id: "e1", ...ITEM, delta })) },
  usage.map((usage) => ({ type: TRANSCRIBED, item_id: "turn", transcript: WORDS, usage })),
  usage.map((usage) => ({
    type: "response.done",
    response: { id: "r1", status: "completed", output: [CALL], usage },
  })),
  fc.constantFrom(
    { type: "response.output_audio_transcript.done", ...ITEM, transcript: WORDS },
    { type: "input_audio_buffer.speech_started", item_id: "turn", audio_start_ms: 20 },
    { type: "session.created", session: { expires_at: 2_000_000_000 } },
    { type: "error", error: { code: "invalid_value", message: `Not '${WORDS}'.` } },
  ),
);

/** A session with the reply `r1` under way. `take` gives it one message, and says what the call was told. */
async function replying(settings, log) {
  let socket = null;
  const told = [];
  const tell =
    (name) =>
    (...args) =>
      void told.push([name, ...args]);
  const listener = Object.fromEntries(
    ["speechStarted", "speechEnded", "transcript", "expiring", "failed"].map((name) => [name, tell(name)]),
  );
  const connect = (url, options) => {
    socket = new WebSocket(url, options);
    return socket;
  };
  const model = realtimeModel(settings.openai, new FakeClock(), log, connect);
  const session = await model.open(briefingOf(pureRun(shop()).view), {
    ...listener,
    meter: () => tell("usage"),
  });
  const it = { over: false, close: () => session.close() };
  const heard = { audio: tell("audio"), itemDone: tell("itemDone") };
  void session
    .reply(heard, new AbortController().signal)
    .then(tell("calls"), () => {})
    .then(() => Object.assign(it, { over: true }));
  const deliver = (text) => socket.emit("message", Buffer.from(text), false);
  deliver('{"type":"response.created","response":{"id":"r1"}}');
  it.take = async (text) => {
    deliver('{"type":"input_audio_buffer.speech_started","item_id":"turn","audio_start_ms":0}');
    told.length = 0;
    deliver(text);
    await new Promise(setImmediate);
    return told.splice(0);
  };
  return it;
}

const areTexts = (...values) => values.every((it) => typeof it === "string");

test("an event gives the call what its JSON means, or fails the session without quoting it", async () => {
  const openai = await RealtimeEmulator.start({ respond: () => [{ hold: never }] });
  onTestFinished(() => openai.close());
  const settings = readSettings({ ...openai.settings, OPENAI_EARLY_REPLIES: "on" });
  const { log, lines } = capturedLog();
  const isWellFormed = {
    speechStarted: (id, agoMs) => typeof id === "string" && Number.isFinite(agoMs),
    transcript: (id, text) => areTexts(id, text),
    itemDone: (id, text) => areTexts(id, text),
    calls: (calls) => calls.every((call) => areTexts(...Object.values(call))),
    failed: ({ message }) => !message.includes("zebra"),
    usage(used) {
      const numbers = [used.inputTokens, used.outputTokens, priceOf(used, settings.prices) ?? 0];
      return numbers.every((it) => Number.isSafeInteger(it) && it >= 0);
    },
    // Text goes into the carrier's frame as it is.
    audio: (id, sound) => areTexts(id) && (!areTexts(sound) || /^[A-Za-z0-9+/]*={0,2}$/.test(sound)),
  };
  const seen = new Set();
  let session = null;

  const property = fc.asyncProperty(onTheWire(events), async (text) => {
    if (session?.over) session.close();
    if (!session || session.over) session = await replying(settings, log);
    const told = await session.take(text);
    for (const [name, ...args] of told) {
      expect(isWellFormed[name](...args), `${name}: ${args[0]}`).toBe(true);
      seen.add(name);
    }
    const { type, response_id, item_id, delta } = Object(jsonIn(text));
    const sounds = type === DELTA && response_id === "r1" && areTexts(item_id, delta);
    const audio = told.flatMap(([name, id, sound]) =>
      name === "audio" ? [[id, Buffer.from(sound, "base64")]] : [],
    );
    expect(audio).toEqual(sounds ? [[item_id, Buffer.from(delta, "base64")]] : []);
  });
  await fc.assert(property, { ...runs(600), examples: [[`{"transcript":${WORDS}}`]] });
  session.close();

  expect([...seen].sort()).toEqual(Object.keys(isWellFormed).sort());
  expect(lines.join()).not.toContain("zebra");
});
