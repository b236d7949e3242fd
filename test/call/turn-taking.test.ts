import { defineFlow, effect } from "ringfence";
import { describe, expect, test } from "vitest";
import verify from "../../machines/verify/flow.ts";
import { FULL_ENTRY_MS, KEY_PAUSE_MS } from "../../src/call/key-buffer.ts";
import { SILENCE_MS } from "../../src/call/patience.ts";
import { QUICK_EFFECT_MS } from "../../src/membrane/membrane.ts";
import { act, CARRIERS, eventually, rig, silence, tone } from "../support/rig.ts";

const types = (session) => session.received.map(({ type }) => type);

function slowFlow(work) {
  return defineFlow({
    name: "slow",
    actions: { GO: {} },
    effects: { work: effect(work) },
    machine: {
      initial: "asking",
      states: {
        asking: { on: { GO: "working" } },
        working: { invoke: { src: "work", onDone: "finished" } },
        finished: { meta: { say: "It is done." }, on: { GO: "working" } },
      },
    },
  });
}

describe.each(CARRIERS)("on %s", (carrier) => {
  test("no reply is asked for until the model has confirmed a swap", async () => {
    const it = await rig(verify, carrier);
    let release = it.openai.holdUpdates();
    const call = await it.dial();
    const session = await it.openai.session();
    await eventually(() => session.received.length > 0);
    await it.clock.advance(300);
    expect(types(session)).toEqual(["session.update"]);
    release();
    await call.quiet();

    release = it.openai.holdUpdates();
    const before = session.responses.length;
    await call.speak("six seven eight nine", [act("VERIFY", { id: "6789" })]);
    await call.playUntil(() => types(session).filter((type) => type === "session.update").length === 3);
    await it.clock.advance(300);
    expect(session.responses).toHaveLength(before + 1);
    release();
    await call.quiet();
    expect(session.responses.slice(before + 1)).toMatchObject([
      { tools: ["get_current_state", "take_action", "getAccounts", "getTransactions"] },
    ]);
    expect([session.config.audio.input.format, session.config.audio.output.format]).toEqual([
      { type: "audio/pcmu" },
      { type: "audio/pcmu" },
    ]);
    it.expectNoViolations();
  });

  test("the caller's audio reaches the model byte for byte", async () => {
    const it = await rig(verify, carrier);
    const call = await it.answered();
    const audio = tone(500, 777);
    await call.play(audio);
    await eventually(() => Buffer.from(it.openai.sessions[0].inputAudio()).includes(audio));
    expect(call.phone.heard().length).toBe(2 * 300 * 8);
  });

  test("a barge-in clears the line and truncates at what was played", async () => {
    const it = await rig(verify, carrier);
    const call = await it.answered();
    await call.turn("first", [{ say: "Two seconds.", ms: 2_000 }]);
    await it.clock.advance(15_000);
    const heardBefore = call.phone.playedMs;
    await call.speak("second", [{ say: "Three seconds.", ms: 3_000 }]);
    await call.playUntil(() => call.phone.playedMs - heardBefore >= 1_000);
    await call.cutIn();

    const [session] = it.openai.sessions;
    await eventually(() => session.truncations.length > 0 && call.phone.clears === 1);
    const item = session.items.findLast(({ kind }) => kind === "assistant");
    expect(session.truncations).toEqual([{ itemId: item.id, audioEndMs: expect.any(Number) }]);
    expect(
      Math.abs(session.truncations[0].audioEndMs - (call.phone.playedMs - heardBefore)),
    ).toBeLessThanOrEqual(100);
    expect(call.phone.playedMs - heardBefore).toBeLessThan(1_300);
    it.expectNoViolations();
  });

  test("with two items queued, both are truncated, and audio that comes late is dropped", async () => {
    const it = await rig(verify, carrier);
    const call = await it.answered();
    const heardBefore = call.phone.playedMs;
    const hold = new Promise(() => {});
    await call.speak("hello", [{ say: "One.", ms: 2_000 }, { say: "Two.", ms: 2_000 }, { hold }]);
    await eventually(() => call.said().includes("Two."));
    await call.playUntil(() => call.phone.playedMs - heardBefore >= 600);
    await call.cutIn();

    const [session] = it.openai.sessions;
    await eventually(() => session.responses.at(-1).status === "cancelled" && call.phone.clears === 1);
    const heard = call.phone.playedMs;
    session.sendLateAudio(500);
    await call.speak("go on", [{ say: "Three.", ms: 200 }]);
    await call.quiet();
    expect(session.truncations.map(({ audioEndMs }) => Math.floor(audioEndMs / 500))).toEqual([1, 0]);
    expect(session.truncations[1].audioEndMs).toBe(0);
    expect(call.phone.playedMs - heard).toBe(200);
    it.expectNoViolations();
  });

  test("an action in a reply that the caller cut off is answered but not taken", async () => {
    const it = await rig(verify, carrier);
    const call = await it.answered();
    await call.speak("six seven eight nine", [
      act("VERIFY", { id: "6789" }),
      { hold: new Promise(() => {}) },
    ]);
    const [session] = it.openai.sessions;
    await eventually(() =>
      session.items.some(({ kind, status }) => kind === "tool_call" && status === "completed"),
    );
    await call.turn("no, wait");

    expect(call.state).toBe("awaitingVerification");
    expect(session.items.filter(({ kind }) => kind === "tool_output")).toMatchObject([
      { json: { success: false } },
    ]);
    it.expectNoViolations();
  });

  test("a model that only ever calls tools is stopped, and the caller hears why", async () => {
    const it = await rig(verify, carrier);
    const call = await it.answered();
    await call.turn("hello", ...Array(20).fill([act("COMPLETE")]));
    expect(call.events("tool")).toHaveLength(6);
    expect(call.said().at(-1)).toMatch(/could not do that.*four-digit ID/);
  });

  test("a slow effect gets a holding line, and its result is spoken unprompted", async () => {
    const work = Promise.withResolvers();
    const it = await rig(
      slowFlow(() => work.promise),
      carrier,
    );
    const call = await it.answered();
    await call.speak("go", [act("GO")]);
    await eventually(() => call.state === "working");
    await it.clock.advance(QUICK_EFFECT_MS);
    await call.playUntil(() => call.said().includes("One moment, please.") && call.activity === "thinking");
    const [result] = it.openai.sessions[0].items.filter(({ kind }) => kind === "tool_output");
    expect(result.json).toMatchObject({
      success: true,
      state: "working",
      next: expect.stringMatching(/still under way/),
    });

    work.resolve();
    await call.playUntil(() => call.activity === "listening");
    expect(call.said().slice(-2)).toEqual(["One moment, please.", "It is done."]);
    it.expectNoViolations();
  });

  test("a caller who hangs up in the middle of a write leaves a finished, journalled write", async () => {
    const work = Promise.withResolvers();
    const it = await rig(
      slowFlow(() => work.promise),
      carrier,
    );
    const call = await it.answered();
    await call.press("1");
    await eventually(() => call.state === "working");
    await call.phone.hangUp();
    await call.over();
    expect(await it.runs()).toMatchObject([{ status: "active", state: "working" }]);

    work.resolve();
    await it.server.runtime.idle();
    expect(await it.runs()).toMatchObject([{ status: "abandoned", state: "finished" }]);
  });

  test("keys cut the greeting short and answer the question after it", async () => {
    const it = await rig(verify, carrier);
    it.script.push([{ say: "A long welcome.", ms: 5_000 }]);
    const call = await it.dial();
    await call.playUntil(() => call.phone.playedMs >= 200);
    await call.keyIn("6789#");
    expect(call.state).toBe("verified");
    expect(call.phone.clears).toBe(1);
    it.expectNoViolations();
  });

  test("a full length or a pause completes an entry, and one digit too many spoils it", async () => {
    const it = await rig(verify, carrier);
    const call = await it.answered();
    for (const [keys, wait] of [
      ["67", KEY_PAUSE_MS],
      ["67890", FULL_ENTRY_MS],
      ["6789", FULL_ENTRY_MS],
    ]) {
      const before = call.events("tool").length;
      await call.press(keys);
      await it.clock.advance(wait - 100);
      expect(call.events("tool")).toHaveLength(before);
      await it.clock.advance(200);
      await eventually(() => call.events("tool").length > before);
      await call.quiet();
    }
    expect(call.events("tool").map(({ args, reason }) => [args.params.id, reason])).toEqual([
      ["67", "invalid_params"],
      ["67890", "invalid_params"],
      ["6789", undefined],
    ]);
    expect(call.said()).toContain("The ID must be 4 digits.");
  });

  test("a turn still ends when the frames stop in the middle of speech", async () => {
    const it = await rig(verify, carrier);
    const call = await it.answered({ omitSilence: true });
    it.script.push([act("VERIFY", { id: "6789" })]);
    await call.play(tone(400));
    await eventually(() => call.activity === "hearing");
    await it.clock.advance(1_500);
    await eventually(() => call.state === "verified");
  });

  test("the line is hung up only after the goodbye has played, which speech does not cut short", async () => {
    const it = await rig(verify, carrier);
    const call = await it.answered();
    await call.keyIn("6789#");
    await call.press("1");
    await eventually(() => call.state === "done" && call.phone.playing);
    await call.play(Buffer.concat([tone(200), silence(100)]));
    expect(call.phone.status).toBe("in-progress");
    await call.over();
    expect([call.phone.clears, call.phone.endedBy]).toEqual([0, "server"]);
    expect(call.phone.marks.at(-1).state).toBe("played");
    it.expectNoViolations();
  });

  test("a carrier that echoes no marks does not stall the call", async () => {
    const it = await rig(verify, carrier);
    const call = await it.dial({ neverEchoMarks: true });
    await eventually(() => call.said().length === 1);
    await it.clock.advance(3_500);
    await eventually(() => call.state === "awaitingVerification");
  });

  test("a silent caller is asked twice more, and then the call ends", async () => {
    const it = await rig(verify, carrier);
    const call = await it.answered({ omitSilence: true });
    for (let round = 0; round < 3; round++) {
      await it.clock.advance(SILENCE_MS);
      await call.quiet();
    }
    await call.over();
    expect(call.said().filter((text) => text === "Are you still there?")).toHaveLength(2);
    expect((await call.journal()).at(-1).input).toMatchObject({ kind: "hangup", cause: "silence" });
  });
});
