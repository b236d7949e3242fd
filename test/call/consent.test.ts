import { describe, expect, test } from "vitest";
import { TRANSCRIPT_WAIT_MS } from "../../src/call/answer.ts";
import { USUAL_LIMITS } from "../../src/core/flow.ts";
import { act, CARRIERS, eventually, silence, tone } from "../support/rig.ts";
import { SENTENCES, termsCall } from "../support/terms.ts";

const QUESTION = SENTENCES.at(-1);
const ASKED_AGAIN = ["Please answer yes or no.", QUESTION];
const ACCEPT = [act("ACCEPT")];

async function asked(carrier, options) {
  const it = await termsCall(carrier, options);
  await it.call.quiet();
  return it;
}

const toolCalls = (it) =>
  it.openai.sessions[0].items.filter(({ kind, status }) => kind === "tool_call" && status === "completed");

describe.each(CARRIERS)("on %s", (carrier) => {
  test.each(["speech", "keypad"])("a yes by %s pays once, and the journal proves it", async (via) => {
    const it = await asked(carrier);
    await (via === "keypad" ? it.call.keyIn("1") : it.call.turn("Yes, please.", ACCEPT));
    expect(it.paid).toEqual([4_000]);

    const commands = (await it.call.journal()).flatMap(({ commands }) => commands);
    const grant = commands.find(({ kind }) => kind === "grant_consent");
    expect(grant).toMatchObject({
      text: SENTENCES.join(" "),
      values: { cents: 4_000 },
      evidence: via === "keypad" ? { via, key: "1" } : { via, transcript: "Yes, please." },
    });
    expect(grant.playedFrom).toBeLessThan(grant.playedTo);
    expect(grant.playedTo).toBeLessThanOrEqual(grant.evidence.beganAt);
    expect(commands.find(({ kind }) => kind === "start_effect").consent).toEqual([grant.digest]);
    it.expectNoViolations();
  });

  test.each(["No.", "Yes, but make it fifty.", "Uh-huh.", ""])(
    "a model that takes %j for a yes is refused, and the caller is asked again",
    async (words) => {
      const it = await asked(carrier);
      await it.call.turn(words, ACCEPT);
      expect([it.paid, it.call.said().slice(1)]).toEqual([[], ASKED_AGAIN]);
      expect((await it.call.journal()).find(({ input }) => input.kind === "action")).toMatchObject({
        input: { evidence: { transcript: words } },
        verdict: { reason: "needs_consent" },
      });
      await it.call.turn("Yes.", ACCEPT);
      expect(it.paid).toEqual([4_000]);
      it.expectNoViolations();
    },
  );

  test("a transcript that trails the tool call is waited for", async () => {
    const it = await asked(carrier);
    const release = it.openai.holdTranscripts();
    await it.call.speak("Yes.", ACCEPT);
    await eventually(() => toolCalls(it).length === 1);
    await it.clock.advance(1_000);
    expect(it.call.events("tool")).toEqual([]);
    release();
    await it.call.quiet();
    expect(it.paid).toEqual([4_000]);
  });

  test("one that never comes is not waited for long", async () => {
    const it = await asked(carrier);
    it.openai.holdTranscripts();
    await it.call.speak("Yes.", ACCEPT);
    await eventually(() => it.openai.sessions[0].responses[0]?.status === "completed");
    while (it.refusals().length === 0) await it.clock.advance(TRANSCRIPT_WAIT_MS / 20);
    await it.call.quiet();
    expect([it.paid, it.refusals()]).toEqual([[], [expect.stringMatching(/no sure transcript/)]]);
    expect(it.call.said().slice(-2)).toEqual(ASKED_AGAIN);
  });

  test("a yes and its 'but', with a pause between them, are one answer", async () => {
    const it = await asked(carrier);
    const release = it.openai.holdTranscripts();
    await it.call.speak("Yes.", ACCEPT);
    await eventually(() => toolCalls(it).length === 1);
    it.openai.sessions[0].willHear("But not today.");
    it.script.push(ACCEPT);
    await it.call.cutIn();
    await it.call.play(Buffer.concat([tone(200), silence(640)]));
    await eventually(() => it.call.activity === "thinking");
    release();
    await it.call.quiet();
    expect([it.paid, it.call.state]).toEqual([[], "terms"]);
  });

  test("the key that declines overtakes a yes whose transcript is still awaited", async () => {
    const it = await asked(carrier);
    const release = it.openai.holdTranscripts();
    await it.call.speak("Yes.", ACCEPT);
    await eventually(() => it.openai.sessions[0].responses[0]?.status === "completed");
    await it.call.keyIn("2");
    release();
    expect([it.paid, it.call.state]).toEqual([[], "declined"]);
  });

  test("a no and the word after it are one answer too", async () => {
    const it = await asked(carrier);
    await it.call.speak("No, that is not", [{ hold: new Promise(() => {}) }]);
    await eventually(() => it.openai.sessions[0].responses.length === 1);
    await it.call.turn("correct.", ACCEPT);
    expect([it.paid, it.refusals()]).toEqual([[], [expect.stringMatching(/not a plain yes/)]]);
  });

  test("a yes to the model's own question is no consent", async () => {
    const it = await asked(carrier);
    await it.call.speak("Hmm, the fee.", [{ say: "Shall I explain the fee?", ms: 3_000 }]);
    await it.call.playUntil(() => it.call.said().at(-1) === QUESTION);
    await it.call.turn("Yes.", ACCEPT);
    expect([it.paid, it.refusals()]).toEqual([[], [expect.stringMatching(/Something else was said/)]]);
    expect(it.call.said().at(-1)).toBe(QUESTION);
    await it.call.turn("Yes.", ACCEPT);
    expect(it.paid).toEqual([4_000]);
  });

  test("a silent caller hears it all again, and nothing is paid", async () => {
    const it = await asked(carrier, { dial: { omitSilence: true } });
    await it.clock.advance(USUAL_LIMITS.silenceMs);
    await it.call.quiet();
    expect([it.paid, it.call.said().slice(1)]).toEqual([[], ["Are you still there?", SENTENCES.join(" ")]]);
  });

  test("a model that says it has paid is followed by the question again", async () => {
    const it = await asked(carrier);
    await it.call.turn("Yes.", [{ say: "Great, that is on its way." }]);
    expect([it.paid, it.call.said().at(-1)]).toEqual([[], QUESTION]);
  });

  test("a flow's own words for yes count", async () => {
    const it = await asked(carrier, {
      phrases: { yes: ["sí"], polite: ["por favor"] },
      lines: { needsAnswer: "¿Sí o no?" },
    });
    await it.call.turn("Sí, pero mañana.", ACCEPT);
    expect(it.call.said()).toContain("¿Sí o no?");
    await it.call.turn("Sí, por favor.", ACCEPT);
    expect(it.paid).toEqual([4_000]);
  });

  test("after three refusals the caller is offered the keys", async () => {
    const it = await asked(carrier);
    for (let count = 0; count < 3; count++) await it.call.turn("I suppose so.", ACCEPT);
    expect(it.call.said().slice(-2)).toEqual([
      expect.stringMatching(/press 1 for yes or 2 for no/),
      QUESTION,
    ]);
    await it.call.play(silence(20));
    await it.call.keyIn("1");
    expect(it.paid).toEqual([4_000]);
  });
});
