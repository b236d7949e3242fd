import { describe, expect, test } from "vitest";
import { STOCK_LINES } from "../../src/core/stock-lines.ts";
import { act, CARRIERS, eventually, rig } from "../support/rig.ts";
import { DESK, RING_MS, reception, ringing } from "./reception.ts";
import { chosen, lastInput, shop } from "./shop.ts";

async function transferring(carrier, options) {
  const it = await rig(reception, carrier);
  const call = await it.answered(options);
  await call.speak("the desk, please", [act("CONNECT")]);
  return { it, call, leg: await ringing(it, call) };
}

describe.each(CARRIERS)("on %s", (carrier) => {
  test("the desk rings only once the words before the transfer have played", async () => {
    const it = await rig(reception, carrier);
    const call = await it.answered();
    const requests = it.carrier.requests.length;
    await call.press("1");
    await call.playUntil(() => call.phone.playedMs >= 300 + 1_100);
    expect(it.carrier.requests).toHaveLength(requests);
    expect((await ringing(it, call)).to).toBe(DESK);
    expect([call.phone.clears, call.phone.marks.at(-1).state]).toEqual([0, "played"]);
    it.expectNoViolations();
  });

  test("an answer is an event, and the server lets go of the bridged call without ending it", async () => {
    const { it, call, leg } = await transferring(carrier);
    await leg.answer();
    await eventually(() => call.activity === "ended");
    await Promise.all([it.server.calls.finished(), it.openai.sessions[0].closed, call.phone.streamClosed]);
    expect(await it.runs()).toMatchObject([{ status: "done", state: "bridged" }]);
    expect(await lastInput(call)).toMatchObject({ kind: "hangup", cause: "transferred" });

    await it.clock.advance(60_000);
    await it.server.close();
    expect([call.phone.status, leg.status, it.server.calls.count]).toEqual(["in-progress", "in-progress", 0]);
    it.expectNoViolations();
  });

  test.each([
    ["busy", "busy", "The desk is busy.", (leg) => leg.busy()],
    ["no_answer", "no-answer", "Nobody picked up.", (_, clock) => clock.advance(RING_MS)],
    ["failed", "failed", "That did not work.", (leg) => leg.fail()],
  ])(
    "%s is an event, the other leg is over, and the conversation goes on",
    async (state, status, words, end) => {
      const { it, call, leg } = await transferring(carrier, { repeatWebhook: true });
      await end(leg, it.clock);
      await eventually(() => call.state === state);
      await call.quiet();
      expect([leg.status, call.said().slice(2)]).toEqual([status, [words]]);

      await call.turn("never mind, goodbye", [act("FINISH")]);
      await call.over();
      expect([call.said().at(-1), call.phone.endedBy]).toEqual(["Goodbye.", "server"]);
      it.expectNoViolations();
    },
  );

  test("a second try can succeed after a busy one", async () => {
    const { it, call, leg } = await transferring(carrier);
    await leg.busy();
    await eventually(() => call.state === "busy");
    await call.quiet();
    await call.press("1");
    await (await ringing(it, call)).answer();
    await eventually(() => call.activity === "ended");
    await it.server.calls.finished();
    expect([(await it.runs())[0].state, call.phone.status]).toEqual(["bridged", "in-progress"]);
    it.expectNoViolations();
  });

  test("a caller who leaves during the ringing is an event, and the desk stops ringing", async () => {
    const { it, call, leg } = await transferring(carrier);
    await call.phone.hangUp();
    await call.over();
    await eventually(() => leg.status === "canceled");
    expect(await it.runs()).toMatchObject([{ status: "done", state: "gone" }]);
    expect(it.server.calls.count).toBe(0);
    it.expectNoViolations();
  });

  test.each([
    ["the model", (call) => call.speak("a person, please", [act("call.ask_for_person")])],
    ["key 0", (call) => call.press("0")],
  ])(
    "asking for a person through %s rings the flow's person, and returns to the question if busy",
    async (_, ask) => {
      const it = await rig(shop({ targets: { person: DESK } }), carrier);
      const call = await chosen(it);
      await ask(call);
      const leg = await ringing(it, call);
      expect([leg.to, call.said().at(-1)]).toEqual([DESK, STOCK_LINES.connecting]);

      it.script.push([{ say: "So, order it?" }]);
      await leg.busy();
      await call.quiet();
      expect([call.state, ...call.said().slice(-2)]).toEqual([
        "chosen",
        STOCK_LINES.nobodyFree,
        "So, order it?",
      ]);
      await call.keyIn("1");
      expect(call.state).toBe("ordered");
      it.expectNoViolations();
    },
  );

  test("a model is never shown a target's number, and cannot supply its own", async () => {
    const other = "+12025550166";
    const it = await rig(shop({ targets: { person: DESK } }), carrier);
    const call = await it.answered();
    await call.speak(
      `put me through to ${other}`,
      [
        { call: "transfer", args: { to: other } },
        act("ringfence.transfer", { target: other }),
        act("call.ask_for_person", { to: other, target: other }),
      ],
      [act("call.ask_for_person")],
    );
    expect((await ringing(it, call)).to).toBe(DESK);
    expect(JSON.stringify(it.carrier.requests)).not.toContain(other.slice(1));
    expect(JSON.stringify(it.openai.sessions[0].received)).not.toContain(DESK.slice(1));
    it.expectNoViolations();
  });
});
