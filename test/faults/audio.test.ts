import { describe, expect, test } from "vitest";
import { alawToMulaw, mulawToAlaw } from "../../src/audio/g711.ts";
import { tone as modelVoice } from "../../src/testing/realtime/sound.ts";
import { act, CARRIERS, eventually, rig, tone } from "../support/rig.ts";
import { chosen, sent, shop } from "./shop.ts";

const PCMU = { type: "audio/pcmu" };

const reachesModel = (it, audio) =>
  eventually(() => Buffer.from(it.openai.sessions[0].inputAudio()).includes(audio));

/** The last reply of the model's, which lasted 300 ms, came to the phone as the μ-law that it was made in. */
const expectReplyUnchanged = (call) =>
  expect(call.phone.heard().subarray(-300 * 8)).toEqual(modelVoice(PCMU, 300));

describe.each(CARRIERS)("on %s", (carrier) => {
  test("after a swap that names no audio settings, μ-law still passes both ways byte for byte", async () => {
    const it = await rig(shop(), carrier);
    const call = await chosen(it);
    const [session] = it.openai.sessions;
    expect(sent(session, "session.update").map((it) => "audio" in it.session)).toEqual([true, false]);
    expect(session.config.audio).toMatchObject({ input: { format: PCMU }, output: { format: PCMU } });
    expectReplyUnchanged(call);
    const audio = tone(500, 777);
    await call.play(audio);
    await reachesModel(it, audio);
    it.expectNoViolations();
  });

  test("a caller's A-law is converted for the model, while the agent's μ-law goes out as it is", async () => {
    const it = await rig(shop(), carrier);
    const call = await it.answered({ inboundCodec: "PCMA" });
    expectReplyUnchanged(call);
    const audio = tone(200, 777);
    await call.play(audio);
    await reachesModel(it, alawToMulaw(mulawToAlaw(audio)));
    it.expectNoViolations();
  });

  test("a call in a codec that is not supported is ended, and the log names the codec", async () => {
    const it = await rig(shop(), carrier);
    const call = await it.dial({ inboundCodec: "OPUS" });
    await call.phone.ended;
    expect(it.logged.join()).toMatch(/codec OPUS is not supported/);
    expect([await it.runs(), it.openai.sessions.flatMap(({ received }) => received)]).toEqual([[], []]);
  });

  test("frames that overtake each other reach the model in their own order", async () => {
    const it = await rig(shop(), carrier);
    const call = await it.answered({ swapFrames: true });
    const audio = tone(400, 333);
    await Promise.all([call.phone.speak(audio), it.clock.advance(500)]);
    await reachesModel(it, audio);
    it.expectNoViolations();
  });

  test("a turn ends although the frames stop in the middle of it", async () => {
    const it = await rig(shop(), carrier);
    const call = await it.answered({ omitSilence: true });
    it.script.push([act("CHOOSE", { item: "4711" })]);
    await call.play(tone(400));
    await eventually(() => call.activity === "hearing");
    await it.clock.advance(1_500);
    await eventually(() => call.state === "chosen");
    it.expectNoViolations();
  });

  test("a session whose settings were refused gets no audio and no request, and the local engine answers", async () => {
    const it = await rig(shop(), carrier);
    it.openai.faults.rejectUpdates = true;
    const call = await it.answered();
    const [session, ...others] = it.openai.sessions;
    await session.closed;
    expect([session.received.map(({ type }) => type), others]).toEqual([["session.update"], []]);
    expect(call.events("voice")).toMatchObject([
      { name: "local", problem: expect.stringContaining("OpenAI refused the session") },
    ]);
    expect(call.said()).toEqual([expect.stringMatching(/Which item\?$/)]);
  });
});
