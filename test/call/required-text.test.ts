import { defineFlow, effect, hangUp } from "ringfence";
import { describe, expect, test } from "vitest";
import { MURMUR_MS } from "../../src/call/caller-input.ts";
import { sentencesOf } from "../../src/call/reading.ts";
import { speakingMs } from "../../src/testing/realtime/sound.ts";
import { act, CARRIERS, eventually, rig, silence, tone } from "../support/rig.ts";
import { SENTENCES, termsCall } from "../support/terms.ts";

const [FIRST, SECOND, QUESTION] = SENTENCES;
const INTO_SECOND = speakingMs(FIRST) + 600;
const INTO_QUESTION = speakingMs(FIRST) + speakingMs(SECOND) + 600;

async function playedTo(carrier, ms, options) {
  const it = await termsCall(carrier, options);
  await it.call.playUntil(() => it.call.phone.playedMs >= ms);
  return it;
}

test.each([
  ["It is $1,250.50. Is that right?", ["It is $1,250.50.", "Is that right?"]],
  ["Dr. Who sees you at 9 a.m. on Monday. Agreed?", ["Dr. Who sees you at 9 a.m. on Monday.", "Agreed?"]],
  ["Son $40. ¿Acepta?", ["Son $40.", "¿Acepta?"]],
  ["Terms apply.\n\n---\nAgreed?", ["Terms apply.\n\n---", "Agreed?"]],
  ["No full stop", ["No full stop"]],
])("%j is read sentence by sentence", (text, sentences) => {
  expect(sentencesOf(text)).toEqual(sentences);
});

test("a speech model that lacks the model's voice is asked for one that it has", async () => {
  const it = await termsCall("twilio", { env: { OPENAI_SPEECH_MODEL: "tts-1" } });
  await eventually(() => it.openai.speechRequests.length > 0);
  expect(it.openai.speechRequests[0]).toMatchObject({ model: "tts-1", voice: "alloy" });
});

describe.each(CARRIERS)("on %s", (carrier) => {
  test("it is spoken word for word in the model's voice, and counts only at its last mark", async () => {
    const it = await playedTo(carrier, INTO_QUESTION);
    expect(await it.heard()).toEqual([]);
    await it.call.quiet();

    const { voice } = it.openai.sessions[0].config.audio.output;
    expect(it.openai.speechRequests).toMatchObject(SENTENCES.map((input) => ({ input, voice })));
    const [{ input, verdict }] = await it.heard();
    expect([verdict.accepted, input.played.map(({ text }) => text)]).toEqual([true, SENTENCES]);
    expect(input.played.at(-1).endedAt - input.played[0].startedAt).toBeGreaterThanOrEqual(
      it.call.phone.playedMs - 40,
    );
    expect(it.openai.sessions[0].responses).toEqual([]);
    it.expectNoViolations();
  });

  test("an uh-huh does not cut it off, gets no reply, and is no part of the answer", async () => {
    const it = await playedTo(carrier, INTO_SECOND);
    await it.talkOver("Uh-huh.");
    await it.call.quiet();
    expect([it.call.phone.clears, it.call.said(), it.openai.sessions[0].responses]).toEqual([
      0,
      [SENTENCES.join(" ")],
      [],
    ]);

    await it.call.turn("Yes.", [act("ACCEPT")]);
    expect(it.paid).toEqual([4_000]);
  });

  test("a short word that is no murmur stops it, is answered, and it resumes at that sentence", async () => {
    const it = await playedTo(carrier, INTO_SECOND);
    it.script.push([{ say: "Take your time." }]);
    await it.talkOver("Wait.");
    await eventually(() => it.call.said().length === 3);
    expect(await it.heard()).toEqual([]);
    await it.call.quiet();

    expect(it.call.said().slice(1)).toEqual(["Take your time.", `${SECOND} ${QUESTION}`]);
    expect(it.call.phone.clears).toBe(1);
    expect((await it.heard()).map(({ input }) => input.played.map(({ text }) => text))).toEqual([SENTENCES]);
    it.expectNoViolations();
  });

  test("a caller who keeps talking stops it before any transcript", async () => {
    const it = await playedTo(carrier, 200);
    it.openai.holdTranscripts();
    await it.call.play(tone(MURMUR_MS - 200));
    expect(it.call.phone.clears).toBe(0);
    while (it.call.phone.clears === 0) await it.call.play(tone(100));
    expect(it.call.phone.playedMs).toBeLessThan(speakingMs(FIRST));
  });

  test("a yes that cuts it off is refused, whatever marks the clear sends back", async () => {
    const it = await playedTo(carrier, INTO_SECOND);
    it.script.push([act("ACCEPT")]);
    await it.talkOver("Yes, yes, get on with it.");
    await eventually(() => it.refusals().length > 0);
    expect(it.call.phone.marks.map(({ state }) => state)).toContain("cleared");
    expect([it.refusals(), it.paid, await it.heard()]).toEqual([
      [expect.stringMatching(/not heard all/)],
      [],
      [],
    ]);
    await it.call.quiet();
    expect(it.call.said().at(-1)).toBe(`${SECOND} ${QUESTION}`);
  });

  test.each(["speech", "key"])(
    "a yes by %s during the question does not count, and the caller is told",
    async (via) => {
      const it = await playedTo(carrier, INTO_QUESTION);
      if (via === "key") await it.call.phone.press("1");
      else await it.talkOver("Yes.");
      await it.call.playUntil(() => it.call.said().length === 3);
      await it.call.quiet();
      expect([it.paid, it.call.said().slice(1)]).toEqual([
        [],
        ["Please answer once I have finished.", QUESTION],
      ]);
      await it.call.keyIn("1");
      expect(it.paid).toEqual([4_000]);
    },
  );

  test("a caller who is too soon twice is told the keys", async () => {
    const it = await playedTo(carrier, INTO_QUESTION);
    await it.call.phone.press("1");
    await it.call.playUntil(() => it.call.said().length === 3);
    await it.call.playUntil(() => it.call.phone.marks.filter(({ state }) => state === "pending").length <= 2);
    await it.call.phone.press("1");
    await it.call.playUntil(() => it.call.said().length === 5);
    expect([it.paid, it.call.said()[3]]).toEqual([
      [],
      expect.stringMatching(/finished\. You can also press 1 for yes/),
    ]);
  });

  test("a yes begun just before the end is early, however late the model reports it", async () => {
    const it = await termsCall(carrier);
    const total = SENTENCES.reduce((sum, text) => sum + Math.ceil(speakingMs(text) / 20) * 20, 0);
    await it.call.playUntil(() => it.call.phone.playedMs >= total - 200);
    const [session] = it.openai.sessions;
    const onsetMs = it.call.phone.playedMs;
    await it.call.quiet();
    await it.call.play(silence(200));

    it.script.push([act("ACCEPT")]);
    const item_id = "item_late";
    session.send({ type: "input_audio_buffer.speech_started", item_id, audio_start_ms: onsetMs - 300 });
    session.send({ type: "input_audio_buffer.committed", item_id });
    const usage = { type: "duration", seconds: 1 };
    const type = "conversation.item.input_audio_transcription.completed";
    session.send({ type, item_id, content_index: 0, transcript: "Yes.", usage });
    await eventually(() => it.call.events("tool").length > 0);
    expect([it.refusals(), it.paid]).toEqual([[expect.stringMatching(/began before/)], []]);
  });

  test.each([
    ["an effect", "working", "It is done."],
    ["a hang-up", { actions: hangUp() }, SENTENCES.join(" ")],
  ])("a timer that takes it away for %s leaves nothing waiting on it", async (_, after, last) => {
    const work = Promise.withResolvers();
    const flow = defineFlow({
      name: "hurried",
      actions: {},
      effects: { work: effect(() => work.promise) },
      machine: {
        initial: "notice",
        states: {
          notice: { meta: { say: SENTENCES.join(" "), mustHear: true }, after: { 500: after } },
          working: { invoke: { src: "work", onDone: "done" } },
          done: { type: "final", meta: { say: "It is done." } },
        },
      },
    });
    const it = await rig(flow, carrier);
    const call = await it.dial();
    await eventually(() => it.openai.speechRequests.length === SENTENCES.length);
    // The fake clock would play the whole text while the timer's step is being stored.
    await call.playUntil(() => call.phone.playedMs > 500);
    await eventually(async () => (await call.journal()).some(({ input }) => input.kind === "timer"));
    await call.playUntil(
      () => call.activity === "ended" || (call.state === "working" && !call.phone.playing),
    );
    work.resolve();
    await call.over();
    expect(call.said().at(-1)).toBe(last);
    expect((await call.journal()).map(({ input }) => input.kind)).not.toContain("heard");
  });

  test("the key that declines works at once", async () => {
    const it = await playedTo(carrier, 200);
    await it.call.keyIn("2");
    expect([it.call.state, await it.heard()]).toEqual(["declined", []]);
  });

  test("without marks it never counts, and the call says so and ends", async () => {
    const it = await termsCall(carrier, { dial: { neverEchoMarks: true, omitSilence: true } });
    await eventually(() => it.call.said().length > 0);
    while (it.call.activity !== "ended") {
      await it.call.phone.press("1");
      await it.clock.advance(500);
    }
    await it.call.over();
    expect([it.paid, await it.heard(), it.call.events("ended")]).toEqual([
      [],
      [],
      [{ type: "ended", cause: "playback_unproven" }],
    ]);
    expect(it.call.said().at(-1)).toMatch(/cannot be sure that you heard/);
  });
});
