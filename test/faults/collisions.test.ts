import { describe, expect, test, vi } from "vitest";
import { CARRIERS, eventually, rig, silence, tone } from "../support/rig.ts";
import { eventRelay } from "./relay.ts";
import { itemsOf, never, sent, shop } from "./shop.ts";

const COLLISION = /response.create was rejected \(conversation_already_has_active_response\)/;

async function relayed(flow, carrier) {
  const relay = await eventRelay();
  const it = await rig(flow, carrier, { OPENAI_REALTIME_URL: relay.url, OPENAI_EARLY_REPLIES: "off" });
  relay.target = it.openai.settings.OPENAI_REALTIME_URL;
  const call = await it.answered();
  const [session] = it.openai.sessions;
  /** The server has turned this off, so it stands for a service that replies unasked all the same. */
  const repliesUnasked = (on) => {
    session.config.audio.input.turn_detection.create_response = on;
  };
  const refusal = () => relay.seen.find(({ error }) => error?.code.includes("active_response"));
  return { it, call, session, relay, repliesUnasked, refusal };
}

/** Voice detection starts a response during a look-up. It is slow to cancel, and the look-up ends meanwhile. */
async function behindSlowRival(carrier) {
  const lookUp = Promise.withResolvers();
  const hours = vi.fn(() => lookUp.promise);
  const race = await relayed(shop({ hours }), carrier);
  const { it, call, session, relay, repliesUnasked } = race;
  await call.speak("when are you open?", [{ call: "getHours" }]);
  await eventually(() => hours.mock.calls.length === 1);
  const endRival = relay.delay(({ type }) => type === "response.cancel");
  repliesUnasked(true);
  it.script.push([{ say: "Unasked.", ms: 500 }, { hold: never }]);
  await call.play(Buffer.concat([tone(300), silence(640)]));
  await eventually(() => relay.seen.some(({ type }) => type === "response.cancel"));
  repliesUnasked(false);
  lookUp.resolve("nine to five");
  await eventually(() => itemsOf(session, "tool_output").length === 1);
  return { ...race, endRival, requests: sent(session, "response.create").length };
}

describe.each(CARRIERS)("on %s", (carrier) => {
  test("a request that loses to a response for the same turn is not sent again", async () => {
    const { it, call, session, relay, repliesUnasked, refusal } = await relayed(shop(), carrier);
    const rival = Promise.withResolvers();
    const release = relay.delay(({ type }) => type === "response.created" || type === "error");
    repliesUnasked(true);
    await call.speak("hello", [{ hold: rival.promise }, { say: "Hello to you.", ms: 400 }]);
    await eventually(refusal);
    release();
    rival.resolve();
    await call.quiet();

    expect(sent(session, "response.create")).toHaveLength(2);
    expect(call.said().slice(1)).toEqual(["Hello to you."]);
    expect(it.openai.violations).toEqual([expect.stringMatching(COLLISION)]);
  });

  test("a reply that is still needed is asked for once, when its rival has ended", async () => {
    const { it, call, session, endRival, requests } = await behindSlowRival(carrier);
    const error = { type: "invalid_request_error", code: "invalid_value", message: "Another event's." };
    session.send({ type: "error", error: { ...error, event_id: "rf_1" } });
    await eventually(() => it.logged.join().includes("OpenAI refused an event"));
    expect(sent(session, "response.create")).toHaveLength(requests);

    it.script.push([{ say: "Nine to five.", ms: 400 }]);
    endRival();
    await call.quiet();
    expect(sent(session, "response.create")).toHaveLength(requests + 1);
    expect([call.said().slice(1), call.phone.playedMs]).toEqual([["Nine to five."], 700]);
    expect(it.openai.sessions).toHaveLength(1);
    it.expectNoViolations();
  });

  test("it is not asked for once the caller has begun another turn", async () => {
    const { it, call, session, relay, endRival, requests } = await behindSlowRival(carrier);
    await call.play(tone(100));
    await eventually(() => relay.seen.filter(({ type }) => type.endsWith("speech_started")).length === 3);
    endRival();
    await eventually(() => call.activity === "hearing");
    expect(relay.seen.filter(({ type }) => type === "response.create")).toHaveLength(requests);

    await call.turn("and on Sundays?", [{ say: "Closed.", ms: 400 }]);
    expect(sent(session, "response.create")).toHaveLength(requests + 1);
    expect(call.said().slice(1)).toEqual(["Closed."]);
    it.expectNoViolations();
  });

  test("the answer of a 50 ms look-up plays after the 3 s sentence that announced it", async () => {
    const lookUp = Promise.withResolvers();
    const hours = vi.fn(() => lookUp.promise);
    const it = await rig(shop({ hours }), carrier);
    const call = await it.answered();
    const before = call.phone.playedMs;
    await call.speak(
      "when are you open?",
      [{ say: "Let me look that up.", ms: 3_000 }, { call: "getHours" }],
      [{ say: "Nine to five.", ms: 1_000 }],
    );
    await eventually(() => hours.mock.calls.length === 1 && call.phone.playing);
    await it.clock.advance(50);
    lookUp.resolve("nine to five");
    await eventually(() => call.said().includes("Nine to five."));
    expect(call.phone.playedMs - before).toBeLessThan(200);

    await call.quiet();
    const [session] = it.openai.sessions;
    expect([call.phone.playedMs - before, call.phone.clears, session.truncations]).toEqual([4_000, 0, []]);
    expect(itemsOf(session, "tool_output")).toMatchObject([{ json: { result: "nine to five" } }]);
    it.expectNoViolations();
  });
});
