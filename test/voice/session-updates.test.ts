import { setImmediate } from "node:timers/promises";
import { RealtimeEmulator } from "ringfence/testing";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { WebSocket } from "ws";
import { languageFor } from "../../src/core/language.ts";
import { Shortcut } from "../../src/host/websocket/shortcut.ts";
import { briefingOf } from "../../src/membrane/briefing.ts";
import { readSettings } from "../../src/server/settings.ts";
import { FakeClock } from "../../src/testing/fake-clock.ts";
import { realtimeModel } from "../../src/voice/openai/realtime-model.ts";
import { CONFIRM_LIMIT_MS } from "../../src/voice/openai/session-updates.ts";
import { sent, shop } from "../faults/shop.ts";
import { capturedLog } from "../support/live-run.ts";
import { pureRun } from "../support/pure-run.ts";
import { eventually, silence, tone } from "../support/rig.ts";

const english = briefingOf(pureRun(shop()).view);
/** The same instructions and tools, so that nothing else tells one update from another. */
const changed = (fields) => ({ ...english, view: { ...english.view, ...fields } });
const spanish = changed({ language: languageFor("es", { timeZone: "UTC" }) });
const step = (name) => ({ ...english, instructions: `Step ${name}.`, tools: english.tools.slice(0, 1) });
const reply = (session) => session.reply({ audio() {}, itemDone() {} }, new AbortController().signal);

async function opened(briefing, env = {}, cost = {}) {
  const openai = await RealtimeEmulator.start();
  const listener = { speechEnded: vi.fn(), failed: vi.fn(), ...cost };
  const settings = readSettings({ ...openai.settings, ...env }).openai;
  const clock = new FakeClock();
  let tcp = null;
  const connect = (url, options) =>
    new WebSocket(url, options).once("upgrade", ({ socket }) => {
      tcp = socket;
    });
  const session = await realtimeModel(settings, clock, capturedLog().log, connect).open(briefing, listener);
  onTestFinished(async () => {
    session.close();
    await openai.close();
    expect(openai.violations).toEqual([]);
  });
  return { openai, session, listener, clock, tcp, remote: openai.sessions[0] };
}

test("English is unhinted at first, and the hint then follows the language", async () => {
  const { session, remote } = await opened(english);
  for (const briefing of [spanish, spanish, english, english]) await session.brief(briefing);
  const model = "gpt-transcribe";
  expect(sent(remote, "session.update").map((it) => it.session.audio.input.transcription)).toEqual([
    { model },
    { model, languages: ["es"] },
    { model, languages: ["en"] },
  ]);
});

test.each([
  ["gpt-transcribe", { languages: ["es"] }],
  ["gpt-4o-transcribe", { language: "es" }],
])("a session opens in Spanish with the hint that %s takes", async (model, hint) => {
  const { remote } = await opened(spanish, { OPENAI_TRANSCRIPTION_MODEL: model });
  expect(remote.config.audio.input.transcription).toEqual({ model, ...hint });
});

test.each([
  ["pause", changed({ pauseMs: 3_000 })],
  ["language", spanish],
])("a change of %s alone is not confirmed by the answer to an earlier request", async (_, briefing) => {
  const { openai, session, listener, remote } = await opened(english);
  const release = openai.holdUpdates();
  const confirmed = vi.fn();
  const briefed = session.brief(briefing).then(confirmed);
  remote.send({ type: "session.updated", session: remote.config });
  remote.send({ type: "input_audio_buffer.committed", item_id: "item_1" });
  await eventually(() => listener.speechEnded.mock.calls.length > 0);
  expect(confirmed).not.toHaveBeenCalled();
  release();
  await briefed;
});

test("a reply brings the instructions and tools with it until the session has confirmed them", async () => {
  const { openai, session, listener, remote } = await opened(english);
  const release = openai.holdUpdates();
  await session.brief(step("two"));
  await reply(session);
  expect(remote.config.instructions).toBe(english.instructions);

  release();
  remote.send({ type: "input_audio_buffer.committed", item_id: "item_1" });
  await eventually(() => listener.speechEnded.mock.calls.length > 0);
  await reply(session);
  const asBriefed = { instructions: "Step two.", tools: ["get_current_state"] };
  expect(remote.responses).toMatchObject([asBriefed, asBriefed]);
  expect(sent(remote, "response.create").map((it) => "response" in it)).toEqual([true, false]);
});

test("a probe as a turn ends does not cost the early reply", async () => {
  const { session, listener, clock, remote } = await opened(english, { OPENAI_EARLY_REPLIES: "on" });
  listener.speechStarted = vi.fn();
  session.hear(Buffer.concat([tone(300), silence(500)]).toString("base64"));
  await eventually(() => listener.speechStarted.mock.calls.length > 0);
  await clock.advance(1_000);
  await eventually(() => sent(remote, "session.update").length === 2);

  const response = { id: "early", status: "completed" };
  const call = { type: "function_call", status: "completed", call_id: "early_call" };
  const receive = (event) => session.receive(JSON.stringify(event));
  receive({ type: "input_audio_buffer.speech_stopped", audio_end_ms: 800 });
  receive({ type: "input_audio_buffer.committed" });
  const calls = reply(session);
  receive({ type: "response.created", response });
  receive({ type: "response.done", response: { ...response, output: [call] } });
  expect(await calls).toMatchObject([{ id: "early_call" }]);
});

test("a change of tools alone is carried by each reply, whatever an earlier request's answer shows", async () => {
  const { openai, session, remote } = await opened(english);
  const release = openai.holdUpdates();
  await session.brief({ ...english, tools: english.tools.slice(0, 1) });
  session.receive(JSON.stringify({ type: "session.updated", session: remote.config }));
  await setImmediate();
  await reply(session);
  expect(remote.responses).toMatchObject([{ tools: ["get_current_state"] }]);
  release();
  await session.brief(english);
});

test("an error that comes in the same read as a confirmation is no refusal", async () => {
  const { openai, session, listener, remote } = await opened(english);
  openai.holdUpdates();
  await session.brief(step("two"));
  const confirmed = { ...remote.config, instructions: "Step two." };
  session.receive(JSON.stringify({ type: "session.updated", session: confirmed }));
  session.receive(JSON.stringify({ type: "error", error: { code: "invalid_value", event_id: null } }));
  await reply(session);
  expect(listener.failed).not.toHaveBeenCalled();
});

test("a message, a swap and the request for a reply leave at once, between a gather and its flush", async () => {
  const { session, tcp, remote } = await opened(english);
  const [gather, flush] = ["gather", "flush"].map((name) => vi.spyOn(Shortcut.prototype, name));
  onTestFinished(() => vi.restoreAllMocks());
  const write = vi.spyOn(tcp, "_write");
  session.tell({ from: "system", text: "It is done." });
  await session.brief(step("two"));
  const replied = reply(session);
  expect(write).toHaveBeenCalledTimes(3);
  expect(gather).toHaveBeenCalledBefore(write);
  expect(flush.mock.invocationCallOrder).toEqual([write.mock.invocationCallOrder[2] + 1]);
  await replied;
  expect(remote.responses).toMatchObject([{ instructions: "Step two." }]);
});

describe("a tool call's cost", () => {
  async function metered(costLimited) {
    const book = vi.fn();
    const { session } = await opened(english, {}, { meter: () => book, costLimited });
    vi.useFakeTimers({ toFake: ["setTimeout"] });
    onTestFinished(() => vi.useRealTimers());
    const callTool = (id) => {
      const response = { id, output: [{ type: "function_call" }] };
      for (const type of ["response.created", "response.done"])
        session.receive(JSON.stringify({ type, response }));
      return setImmediate();
    };
    return { session, book, callTool };
  }

  test("waits for its step, but not once the session has ended", async () => {
    const { session, book, callTool } = await metered(false);
    await callTool("first");
    expect(book).not.toHaveBeenCalled();
    vi.advanceTimersByTime(10);
    expect(book).toHaveBeenCalledOnce();
    await callTool("second");
    session.close();
    expect(book).toHaveBeenCalledTimes(2);
    await callTool("late");
    expect(book).toHaveBeenCalledTimes(3);
  });

  test("does not wait in a call with a cost limit", async () => {
    const { book, callTool } = await metered(true);
    await callTool("first");
    expect(book).toHaveBeenCalledOnce();
  });
});

test("a swap waits for the one before it, so a return to the confirmed view is not skipped", async () => {
  const { openai, session, remote } = await opened(english);
  const release = openai.holdUpdates();
  await session.brief(step("two"));
  const back = session.brief(english);
  await reply(session);
  expect(sent(remote, "session.update")).toHaveLength(2);

  release();
  await back;
  await reply(session);
  expect([remote.config.instructions, remote.responses[1].instructions]).toEqual([
    english.instructions,
    english.instructions,
  ]);
});

test("a swap that is refused ends the session, although nobody waits for it", async () => {
  const { openai, session, listener, remote } = await opened(english);
  openai.faults.rejectUpdates = true;
  await session.brief(step("two"));
  await expect(reply(session)).rejects.toThrow("OpenAI refused the session");
  await remote.closed;
  expect(listener.failed.mock.calls).toMatchObject([[{ remedy: "give_up" }]]);
});

test("a swap that is never confirmed ends the session, although replies come", async () => {
  const { openai, session, listener, clock, remote } = await opened(english);
  openai.holdUpdates();
  await session.brief(step("two"));
  await reply(session);
  await clock.advance(CONFIRM_LIMIT_MS);
  await remote.closed;
  expect(listener.failed.mock.calls).toMatchObject([[{ message: expect.stringContaining("confirmation") }]]);
});

test("closing with a swap unconfirmed is no failure", async () => {
  const { openai, session, listener, remote } = await opened(english);
  openai.holdUpdates();
  await session.brief(step("two"));
  session.close();
  await remote.closed;
  expect(listener.failed).not.toHaveBeenCalled();
});

test("a reply's worth of the longest results, in any script, fits what may wait for the socket", async () => {
  const { session, listener, tcp, remote } = await opened(english);
  const text = "予約".repeat(16_000);
  // Over TLS a burst waits like this. Loopback would take it at once.
  tcp.cork();
  for (let count = 0; count < 8; count++) session.tell({ from: "system", text });
  tcp.uncork();
  await eventually(() => remote.items.length === 8 || listener.failed.mock.calls.length > 0);
  expect(listener.failed).not.toHaveBeenCalled();
  expect(remote.items.map((item) => item.text === text)).toEqual(Array(8).fill(true));
});
