import { defineFlow } from "ringfence";
import { describe, expect, test, vi } from "vitest";
import { itemsOf, sent, shop } from "../faults/shop.ts";
import { act, CARRIERS, eventually, rig, silence, tone } from "../support/rig.ts";

const starters = ({ responses }) => responses.map(({ startedBy }) => startedBy);
const flowOf = (states) =>
  defineFlow({
    name: "early",
    context: {},
    actions: { NEXT: { key: "1" } },
    machine: { initial: "first", states },
  });

/** Holds back all that the service sends after the next event of this type, in order. */
function stallAfter(session, type) {
  const send = session.send.bind(session);
  const held = [];
  let stalled = false;
  const spy = vi.spyOn(session, "send").mockImplementation((event) => {
    if (stalled) held.push(structuredClone(event));
    else send(event);
    stalled ||= event.type === type;
  });
  const release = () => {
    spy.mockRestore();
    for (const event of held) send(event);
  };
  return { release, holds: (other) => held.some((event) => event.type === other) };
}

test.each(["response.created", "response.output_item.done"])(
  "`forget` leaves nothing of an early reply that is reported only as far as %s",
  async (type) => {
    const flow = flowOf({
      first: { meta: { prompt: "First?" }, on: { NEXT: "second" } },
      second: { meta: { prompt: "Second?", forget: true }, on: { NEXT: "first" } },
    });
    const it = await rig(flow);
    const call = await it.answered();
    await call.turn("my code is 6789");
    const [session] = it.openai.sessions;
    await call.cutIn();
    const stall = stallAfter(session, type);
    it.script.push([act("NEXT", { code: "6789" })]);
    await call.phone.press("1");
    await eventually(
      () => sent(session, "conversation.item.delete").length > 0 && stall.holds("response.done"),
    );
    stall.release();
    await call.playUntil(() => call.said().length === 3 && call.activity === "listening");

    expect([call.state, JSON.stringify(session.items).includes("6789")]).toEqual(["second", false]);
    expect(it.avoidableViolations()).toEqual([]);
  },
);

describe.each(CARRIERS)("on %s", (carrier) => {
  test.each([
    ["on", ["client", "vad", "vad", "client"]],
    ["off", ["client", "client", "client", "client"]],
  ])("with early replies %s, responses are started by %j", async (OPENAI_EARLY_REPLIES, expected) => {
    const it = await rig(shop(), carrier, { OPENAI_EARLY_REPLIES });
    const call = await it.answered();
    await call.turn("hello", [{ say: "Hello.", ms: 200 }]);
    await call.turn("item 4711", [act("CHOOSE", { item: "4711" })], [{ say: "Order it?", ms: 200 }]);

    expect([call.state, call.said().slice(1)]).toEqual(["chosen", ["Hello.", "Order it?"]]);
    expect(starters(it.openai.sessions[0])).toEqual(expected);
    it.expectNoViolations();
  });

  test("a reply under the state before is neither heard nor acted on, however quickly it ends", async () => {
    const flow = flowOf({
      first: { meta: { prompt: "First?" }, on: { NEXT: "done" }, after: { 2000: "second" } },
      second: { meta: { prompt: "Second?" }, on: { NEXT: "done" } },
      done: { type: "final" },
    });
    const it = await rig(flow, carrier);
    const call = await it.answered();
    const before = call.phone.playedMs;
    await call.cutIn();
    await call.play(tone(2_000));
    await eventually(() => call.state === "second");
    it.script.push([{ say: "Stale.", ms: 1_000 }, act("NEXT")], [{ say: "Second?", ms: 200 }]);
    await call.play(silence(640));
    await call.playUntil(() => call.said().length === 2 && call.activity === "listening");

    const [session] = it.openai.sessions;
    expect([call.said()[1], call.phone.playedMs - before, call.events("tool")]).toEqual(["Second?", 200, []]);
    expect(session.responses.slice(1)).toMatchObject([
      { startedBy: "vad", instructions: expect.stringContaining("step: first") },
      { startedBy: "client", instructions: expect.stringContaining("step: second") },
    ]);
    expect(session.truncations).toMatchObject([{ audioEndMs: 0 }]);
    expect(itemsOf(session, "tool_output")).toMatchObject([{ json: { success: false } }]);
    it.expectNoViolations();
  });

  test("voice detection starts no reply in a state whose words must be heard", async () => {
    const flow = flowOf({
      first: { meta: { prompt: "First?" }, on: { NEXT: "notice" } },
      notice: { meta: { say: "Please note this.", mustHear: true }, on: { NEXT: "first" } },
    });
    const it = await rig(flow, carrier);
    const call = await it.answered();
    await call.turn("go on", [act("NEXT")]);
    await call.turn("go on", [act("NEXT")]);
    await call.turn("hello");

    const [session] = it.openai.sessions;
    const settings = sent(session, "session.update").map((event) => event.session.audio.input.turn_detection);
    expect(settings).toMatchObject([true, false, true].map((create_response) => ({ create_response })));
    expect(starters(session)).toEqual(["client", "vad", "client", "client", "vad"]);
    it.expectNoViolations();
  });
});
