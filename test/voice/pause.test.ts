import { defineFlow } from "ringfence";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Hearing } from "../../src/call/hearing.ts";
import { briefingOf } from "../../src/membrane/briefing.ts";
import { FakeClock } from "../../src/testing/fake-clock.ts";
import { localModel } from "../../src/voice/local/local-model.ts";
import { Flite } from "../../src/voice/local/speech/flite.ts";
import { BATCH_MS } from "../../src/voice/openai/uplink.ts";
import { pauseOf } from "../../src/voice/pause.ts";
import { sent } from "../faults/shop.ts";
import { capturedLog } from "../support/live-run.ts";
import { pureRun } from "../support/pure-run.ts";
import { CARRIERS, eventually, rig, silence, tone } from "../support/rig.ts";

const dictation = (pauseMs) =>
  defineFlow({
    name: "dictation",
    actions: { NEXT: { key: "1" } },
    machine: {
      initial: "reading",
      states: {
        reading: { meta: { prompt: "Read it out.", pauseMs }, on: { NEXT: "chatting" } },
        chatting: { meta: { prompt: "Anything else?" }, on: { NEXT: "reading" } },
      },
    },
  });

const callerTurns = (call) =>
  call.events("transcript").filter(({ from, via }) => from === "caller" && via === "speech").length;

describe.each(CARRIERS)("on %s", (carrier) => {
  test("two bursts 900 ms apart are one turn under a long pause, and two once the state is left", async () => {
    const it = await rig(dictation(2_000), carrier);
    const call = await it.answered();
    const [session] = it.openai.sessions;
    const bursts = Buffer.concat([tone(300), silence(900), tone(300), silence(2_100)]);
    const turnsIn = async (...words) => {
      const [before, heard] = [callerTurns(call), session.inputAudio().length];
      for (const text of words) session.willHear(text);
      await call.play(bursts);
      await eventually(() => session.inputAudio().length >= heard + bursts.length - BATCH_MS * 8);
      await eventually(() => callerTurns(call) >= before + words.length);
      await call.quiet();
      return session.items.filter(({ kind }) => kind === "caller").length - before;
    };
    expect(await turnsIn("one two")).toBe(1);
    await call.keyIn("1");
    expect(await turnsIn("three", "four")).toBe(2);
    await call.keyIn("1");
    expect(await turnsIn("five six")).toBe(1);

    expect(
      sent(session, "session.update").flatMap(
        (it) => it.session.audio?.input.turn_detection.silence_duration_ms ?? [],
      ),
    ).toEqual([2_000, 600, 2_000]);
    expect(session.config.audio).toMatchObject({
      input: {
        format: { type: "audio/pcmu" },
        turn_detection: { create_response: true, interrupt_response: false },
      },
      output: { format: { type: "audio/pcmu" } },
    });
    it.expectNoViolations();
  });
});

test("the local engine takes its pause from the view that it was last given", async () => {
  const word = await (await Flite.load()).speak("seven");
  const run = pureRun(dictation(5_000));
  const listener = { speechStarted: vi.fn(), speechEnded: vi.fn() };
  const session = await localModel({}, {}, capturedLog().log).open(briefingOf(run.view), listener);
  onTestFinished(() => session.close());
  const turnsWithGap = (ms) => {
    listener.speechEnded.mockClear();
    session.hear(Buffer.concat([word, silence(ms), word, silence(session.pauseMs + 200)]).toString("base64"));
    return listener.speechEnded.mock.calls.length;
  };
  expect([900, 4_400].map(turnsWithGap)).toEqual([1, 1]);
  run.act("NEXT");
  await session.brief(briefingOf(run.view));
  expect(turnsWithGap(900)).toBe(2);
});

test("a long pause waits until a required text has been heard, so that a murmur does not cut it off", () => {
  const view = { pauseMs: 3_000, readBack: { text: "Agreed?" } };
  expect([false, true].map((heard) => pauseOf({ ...view, heard }, 600))).toEqual([600, 3_000]);
});

describe.each([900, 2_000, 5_000])("with a pause of %i ms", (pauseMs) => {
  function midTurn() {
    const clock = new FakeClock();
    const ear = { pauseMs, silentMs: 0, hear: (it) => (ear.silentMs += Buffer.byteLength(it, "base64") / 8) };
    const hearing = new Hearing(clock, { session: ear }, vi.fn(), vi.fn());
    hearing.audio(Buffer.from(tone(20)).toString("base64"));
    hearing.speechStarted();
    ear.silentMs = 0;
    return { clock, ear, hearing };
  }

  test("a turn that is cut short is given silence enough to end it", () => {
    const { ear, hearing } = midTurn();
    hearing.cutShort();
    expect(ear.silentMs).toBeGreaterThan(pauseMs);
  });

  test("a line that sends nothing in silence ends the turn soon after the pause, and never before", async () => {
    const { clock, ear } = midTurn();
    await clock.advance(pauseMs - 1);
    expect(ear.silentMs).toBeLessThan(pauseMs);
    await clock.advance(751);
    expect(ear.silentMs).toBeGreaterThanOrEqual(pauseMs);
  });
});
