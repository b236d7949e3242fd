import { defineFlow, hangUp } from "ringfence";
import { describe, expect, test } from "vitest";
import { MAX_FRAME_BYTES } from "../../src/carriers/media-stream.ts";
import { STOCK_LINES } from "../../src/core/stock-lines.ts";
import { RECONNECT_GRACE_MS } from "../../src/runtime/streams.ts";
import { act, CARRIERS, eventually, rig, silence, tone } from "../support/rig.ts";
import { chosen, itemsOf, lastInput, shop } from "./shop.ts";

/** Its goodbye is in the model's own words. */
const brief = defineFlow({
  name: "brief",
  actions: { FINISH: {} },
  machine: { initial: "open", states: { open: { on: { FINISH: "done" } }, done: { type: "final" } } },
});

const ringingBack = defineFlow({
  name: "ringing-back",
  actions: { LATER: { key: "1" } },
  machine: {
    initial: "open",
    states: {
      open: { on: { LATER: "leaving" } },
      leaving: { entry: hangUp(), meta: { say: "We will ring you back." }, on: { "call.ended": "queued" } },
      queued: { after: { 60000: "done" } },
      done: { type: "final" },
    },
  },
});

/** The whole of a 7 s goodbye has been generated, and none of it has played. */
async function atGoodbye(it, options) {
  const call = await it.dial(options);
  await call.playUntil(() => call.phone.playedMs === 300);
  const generated = Promise.withResolvers();
  await call.speak(
    "that is all",
    [act("FINISH")],
    [{ hold: generated.promise }, { say: "Goodbye.", ms: 7_000 }],
  );
  generated.resolve();
  await eventually(() => call.said().includes("Goodbye.") && call.phone.playing);
  return call;
}

describe.each(CARRIERS)("on %s", (carrier) => {
  test("a 7 s goodbye that is made in an instant plays to its mark, speech or no speech, before the hang-up", async () => {
    const it = await rig(brief, carrier);
    const call = await atGoodbye(it);
    await call.play(Buffer.concat([tone(200), silence(700)]));
    await call.playUntil(() => call.phone.playedMs >= 300 + 6_900);
    expect([call.activity, call.phone.status]).toEqual(["speaking", "in-progress"]);

    await call.over();
    const { playedMs, clears, endedBy, marks } = call.phone;
    expect([playedMs, clears, endedBy, marks.at(-1).state]).toEqual([300 + 7_000, 0, "server", "played"]);
    it.expectNoViolations();
  });

  test("when the goodbye's mark never comes, a deadline ends the call", async () => {
    const it = await rig(brief, carrier);
    const call = await atGoodbye(it, { neverEchoMarks: true });
    const waited = await it.waitOut(() => call.activity === "ended");
    await call.over();
    expect(waited).toBeGreaterThan(7_000);
    expect(waited).toBeLessThanOrEqual(10_100);
    expect([call.phone.playedMs, call.phone.endedBy]).toEqual([300 + 7_000, "server"]);
  });

  test("a carrier that echoes no marks does not stall the conversation either", async () => {
    const it = await rig(shop(), carrier);
    const call = await it.dial({ neverEchoMarks: true });
    await eventually(() => call.said().length === 1);
    expect(await it.waitOut(() => call.activity === "listening")).toBeLessThanOrEqual(3_400);
  });

  test.each([
    ["the flow has finished", (call) => call.keyIn("9")],
    ["it has broken the rules", (call) => call.phone.sendRaw("x".repeat(MAX_FRAME_BYTES + 1))],
  ])(
    "when the server closes a stream because %s, the phone call ends and no stream follows",
    async (_, end) => {
      const it = await rig(shop(), carrier);
      const call = await chosen(it);
      await end(call);
      await call.over();
      await call.phone.streamClosed;
      expect([call.phone.status, call.phone.endedBy, call.phone.streams]).toEqual(["completed", "server", 1]);
      it.expectNoViolations();
    },
  );

  test("after a goodbye with no action, a silent caller is asked twice more and the call ends", async () => {
    const flow = shop();
    const it = await rig(flow, carrier);
    const call = await it.answered({ omitSilence: true });
    await call.turn("nothing, thanks", [{ say: "Goodbye then.", ms: 500 }]);
    for (let round = 0; round <= flow.limits.reprompts; round++) {
      const waited = await it.waitOut(() => call.activity !== "listening");
      expect(waited).toBeCloseTo(flow.limits.silenceMs, -3);
      await call.quiet();
    }
    await call.over();
    const reprompt = [STOCK_LINES.stillThere, "All right."];
    expect(call.said().slice(2)).toEqual([...reprompt, ...reprompt, STOCK_LINES.nobodyThere]);
    expect(await lastInput(call)).toMatchObject({ kind: "hangup", cause: "silence" });
    expect(call.phone.endedBy).toBe("server");
  });

  test("a socket that dies for good frees the model and the slot at once, and the run when the grace is over", async () => {
    const it = await rig(shop(), carrier, { MAX_CALLS: "1" });
    const call = await it.answered({ neverReconnect: true });
    call.phone.dropStream();
    await it.openai.sessions[0].closed;
    expect([it.server.calls.count, it.server.calls.hasRoom]).toEqual([0, true]);

    await call.phone.ended;
    await it.clock.advance(RECONNECT_GRACE_MS);
    await call.over();
    expect(await lastInput(call)).toMatchObject({ kind: "hangup", cause: "stream_lost" });
    expect(await it.runs()).toMatchObject([{ status: "abandoned" }]);
    it.expectNoViolations();
  });

  test("a stream that comes back within the grace carries on the same run, with what was said", async () => {
    const it = await rig(shop(), carrier);
    const call = await chosen(it);
    it.script.push([{ say: "So, order it?" }]);
    call.phone.dropStream();
    await call.playUntil(() => call.said().includes("So, order it?"));
    await call.quiet();
    expect([call.phone.streams, call.said().at(-2)]).toEqual([2, STOCK_LINES.reconnected]);
    expect(itemsOf(it.openai.sessions[1], "caller")).toMatchObject([{ text: "item 4711" }]);

    await it.clock.advance(RECONNECT_GRACE_MS);
    await call.keyIn("1");
    await call.keyIn("9");
    await call.over();
    expect(await it.runs()).toMatchObject([{ status: "done" }]);
    it.expectNoViolations();
  });

  test("hangUp() ends the call after the state's words, and the run goes on without it", async () => {
    const it = await rig(ringingBack, carrier);
    const call = await it.answered();
    await call.keyIn("1");
    await call.over();
    expect([call.said().at(-1), call.phone.endedBy]).toEqual(["We will ring you back.", "server"]);
    expect(call.phone.playedMs).toBeCloseTo(300 + 1_500, -2);
    expect(await lastInput(call)).toMatchObject({ kind: "hangup", cause: "flow_hung_up" });
    expect(await it.runs()).toMatchObject([{ status: "active", state: "queued" }]);

    await it.clock.advance(60_000);
    await it.server.runtime.idle();
    expect(await it.runs()).toMatchObject([{ status: "done" }]);
    it.expectNoViolations();
  });

  test("a caller's hang-up closes the model, frees the slot and is journalled", async () => {
    const it = await rig(shop(), carrier, { MAX_CALLS: "1" });
    const call = await it.answered();
    expect(it.server.calls.hasRoom).toBe(false);
    await call.phone.hangUp();
    await call.over();
    await it.openai.sessions[0].closed;
    expect(await lastInput(call)).toMatchObject({
      kind: "hangup",
      source: "carrier",
      cause: "caller_hung_up",
    });
    expect(await it.runs()).toMatchObject([{ status: "abandoned" }]);
    expect((await it.answered()).state).toBe("choosing");
    it.expectNoViolations();
  });

  test("a caller who hangs up in the middle of a write leaves a finished, journalled write", async () => {
    const write = Promise.withResolvers();
    const it = await rig(shop({ order: () => write.promise }), carrier);
    const call = await chosen(it);
    await call.press("1");
    await eventually(() => call.state === "ordering");
    await call.phone.hangUp();
    await call.over();
    expect(await it.runs()).toMatchObject([{ status: "active", state: "ordering" }]);

    write.resolve("R42");
    await it.server.runtime.idle();
    expect(await it.runs()).toMatchObject([{ status: "abandoned", state: "ordered" }]);
  });
});
