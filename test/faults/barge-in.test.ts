import { describe, expect, test, vi } from "vitest";
import { ECHO_MS } from "../../src/call/dead-air.ts";
import { act, CARRIERS, eventually, rig, silence, UNWANTED } from "../support/rig.ts";
import { chosen, itemsOf, never, PATIENT, shop } from "./shop.ts";

/** A reply of the model's that a wordless sound has cut off. The sound's turn has not ended yet. */
async function cutOffByEcho(it) {
  it.script.push([{ say: "Which of our items would you like?", ms: 4_000 }]);
  const call = await it.dial();
  await call.playUntil(() => call.phone.playedMs >= 500 && call.said().length === 1);
  await call.cutIn();
  await eventually(() => call.phone.clears === 1);
  return call;
}

describe.each(CARRIERS)("on %s", (carrier) => {
  test("a cut 1 s into a reply is measured from that reply, whatever played and however long ago", async () => {
    const it = await rig(shop(PATIENT), carrier);
    const call = await it.answered();
    await call.turn("first", [{ say: "Two seconds.", ms: 2_000 }]);
    await it.clock.advance(40_000);
    const before = call.phone.playedMs;
    await call.speak("second", [{ say: "Three seconds.", ms: 3_000 }]);
    await call.playUntil(() => call.phone.playedMs - before >= 1_000);
    await call.cutIn();

    const [session] = it.openai.sessions;
    await eventually(() => session.truncations.length > 0 && call.phone.clears === 1);
    const [{ itemId, audioEndMs }, ...others] = session.truncations;
    expect([itemId, others]).toEqual([itemsOf(session, "assistant").at(-1).id, []]);
    expect(Math.abs(audioEndMs - 1_000)).toBeLessThanOrEqual(120);
    expect(Math.abs(audioEndMs - (call.phone.playedMs - before))).toBeLessThanOrEqual(100);
    it.expectNoViolations();
  });

  test("a cut in the first of two queued items truncates both, trusts no echoed mark, and drops late audio", async () => {
    const it = await rig(shop(), carrier);
    const call = await it.answered();
    const before = call.phone.playedMs;
    await call.speak("hello", [{ say: "One.", ms: 2_000 }, { say: "Two.", ms: 2_000 }, { hold: never }]);
    await eventually(() => call.said().includes("Two."));
    await call.playUntil(() => call.phone.playedMs - before >= 600);
    await call.cutIn();

    const [session] = it.openai.sessions;
    await eventually(() => session.responses.at(-1).status === "cancelled" && call.phone.clears === 1);
    const heard = call.phone.playedMs;
    const [one, two] = itemsOf(session, "assistant").slice(-2);
    expect(call.phone.marks.filter(({ state }) => state === "cleared").length).toBeGreaterThan(8);
    session.sendLateAudio(500);
    await call.turn("go on", [{ say: "Three.", ms: 200 }]);
    expect(session.truncations).toEqual([
      { itemId: one.id, audioEndMs: expect.closeTo(heard - before, -2.4) },
      { itemId: two.id, audioEndMs: 0 },
    ]);
    expect(call.phone.playedMs - heard).toBe(200);
    it.expectNoViolations();
  });

  test.each([
    ["is empty", [], 0],
    ["never comes", [{ hold: never }], ECHO_MS],
  ])(
    "when an echo stops the agent and the next reply %s, it speaks again within 2 s",
    async (_, reply, stall) => {
      const it = await rig(shop(), carrier);
      const call = await cutOffByEcho(it);
      const timeToSound = call.stopwatch();
      it.script.push(reply);
      await call.play(silence(640));
      await eventually(() => it.openai.sessions[0].responses.length === 2);
      expect(await timeToSound(stall)).toBeLessThanOrEqual(2_000);
      expect(call.said().at(-1)).toBe("Which of our items would you like?");
      it.expectNoViolations();
    },
  );

  test("it does so too when the empty transcript trails the request for a reply", async () => {
    const it = await rig(shop(), carrier);
    const call = await cutOffByEcho(it);
    const timeToSound = call.stopwatch();
    const release = it.openai.holdTranscripts();
    it.script.push([{ hold: never }]);
    await call.play(silence(640));
    await eventually(() => it.openai.sessions[0].responses.length === 2);
    release();
    expect(await timeToSound(ECHO_MS + 200)).toBeLessThanOrEqual(2_000);
    expect(call.said()).toEqual(Array(2).fill("Which of our items would you like?"));
  });

  test("a write that the caller talks over happens once, and the model is given its result", async () => {
    const write = Promise.withResolvers();
    const order = vi.fn(() => write.promise);
    const it = await rig(shop({ order }), carrier);
    const call = await chosen(it);
    await call.speak("yes", [{ say: "Ordering it now.", ms: 3_000 }, act("ORDER")]);
    await eventually(() => call.state === "ordering" && call.phone.playing);
    await call.cutIn();
    await eventually(() => call.phone.clears === 1);

    write.resolve("R42");
    await eventually(() => call.events("tool").length === 2);
    await call.turn("did you order it?", UNWANTED, [act("ORDER")], [{ say: "Yes, as R42." }]);
    expect(itemsOf(it.openai.sessions[0], "tool_output").slice(1)).toMatchObject([
      { json: { success: true, state: "ordered", context: { reference: "R42" } } },
      { json: { success: false, reason: "not_allowed_here" } },
    ]);
    expect([order.mock.calls.length, call.said().at(-1)]).toEqual([1, "Yes, as R42."]);
    it.expectNoViolations();
  });

  test("an action in a reply that the caller cut off is answered but not taken", async () => {
    const it = await rig(shop(), carrier);
    const call = await it.answered();
    await call.speak("item 4711", [act("CHOOSE", { item: "4711" }), { hold: never }]);
    const [session] = it.openai.sessions;
    await eventually(() => itemsOf(session, "tool_call").some(({ status }) => status === "completed"));
    await call.turn("no, wait");

    expect(call.state).toBe("choosing");
    expect(itemsOf(session, "tool_output")).toMatchObject([{ json: { success: false } }]);
    it.expectNoViolations();
  });
});
