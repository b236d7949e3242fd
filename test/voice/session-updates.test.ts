import { RealtimeEmulator } from "ringfence/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import { languageFor } from "../../src/core/language.ts";
import { briefingOf } from "../../src/membrane/briefing.ts";
import { readSettings } from "../../src/server/settings.ts";
import { FakeClock } from "../../src/testing/fake-clock.ts";
import { realtimeModel } from "../../src/voice/openai/realtime-model.ts";
import { sent, shop } from "../faults/shop.ts";
import { capturedLog } from "../support/live-run.ts";
import { pureRun } from "../support/pure-run.ts";
import { eventually } from "../support/rig.ts";

const english = briefingOf(pureRun(shop()).view);
/** The same instructions and tools, so that nothing else tells one update from another. */
const changed = (fields) => ({ ...english, view: { ...english.view, ...fields } });
const spanish = changed({ language: languageFor("es", { timeZone: "UTC" }) });

async function opened(briefing, env = {}) {
  const openai = await RealtimeEmulator.start();
  const listener = { speechEnded: vi.fn(), failed: vi.fn() };
  const settings = readSettings({ ...openai.settings, ...env }).openai;
  const session = await realtimeModel(settings, new FakeClock(), capturedLog().log).open(briefing, listener);
  onTestFinished(async () => {
    session.close();
    await openai.close();
    expect(openai.violations).toEqual([]);
  });
  return { openai, session, listener, remote: openai.sessions[0] };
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
