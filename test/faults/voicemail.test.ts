import { describe, expect, test, vi } from "vitest";
import { DIAL_GRACE_MS } from "../../src/call/outbound.ts";
import { VERDICT_WAIT_MS } from "../../src/call/verdict.ts";
import { CARRIERS, eventually, rig } from "../support/rig.ts";
import { INPUT, MESSAGE, OPENINGS, pickedUp, reminder } from "./reminder.ts";
import { lastInput, shop } from "./shop.ts";

async function expectMessageLeft(it, call) {
  await call.over();
  const { endedBy, marks } = call.phone;
  expect([call.said().at(-1), marks.at(-1).state, endedBy]).toEqual([MESSAGE, "played", "server"]);
  expect(await it.runs()).toMatchObject([{ status: "done", state: "message" }]);
  it.expectNoViolations();
}

test("the time that the carrier queues a call for is not taken from its ringing", async () => {
  const it = await rig(reminder());
  const cancel = vi.fn(async () => {});
  const dialler = { dial: async () => ({ callId: "CA1", queuedMs: 60_000 }), cancel };
  const call = { carrier: "twilio", from: "", to: "", ringMs: 30_000, detectVoicemail: false };
  await it.server.calls.outbound.place({ flow: reminder(), input: {}, dialler, ...call });
  await it.clock.advance(90_000);
  await it.server.calls.finished();
  expect(cancel).not.toHaveBeenCalled();
  await it.clock.advance(DIAL_GRACE_MS);
  await it.server.calls.finished();
  expect(cancel).toHaveBeenCalledOnce();
});

describe.each(CARRIERS)("on %s", (carrier) => {
  test("someone who has pressed a key is a person, whatever the carrier then says", async () => {
    const it = await rig(reminder({ meta: { say: "Hello." }, on: { YES: "opening" } }), carrier);
    const { call, leg } = await pickedUp(it);
    await call.quiet();
    await call.keyIn("1");
    await leg.detect("machine");
    await call.keyIn("1");
    const verdicts = (await call.journal()).flatMap(({ input }) => input.verdict ?? []);
    expect([verdicts, call.state, call.phone.status]).toEqual([["person"], "opening", "in-progress"]);
  });

  test("a placed call that a person takes runs the flow, with its numbers, direction and inputs", async () => {
    const it = await rig(reminder(), carrier);
    const [from, to] = ["+12025550111", "+12025550122"];
    const { call, leg, runId } = await pickedUp(it, { ...INPUT, from, to });
    await leg.detect("human");
    await call.quiet();
    await call.keyIn("1");
    await call.over();
    expect([leg.from, leg.to, ...call.said()]).toEqual([from, to, "Hello Acme, can you come?", "Goodbye."]);
    expect((await it.server.runtime.store.load(runId)).snapshot).toMatchObject({
      value: "confirmed",
      context: { from, to, direction: "outbound", name: "Acme" },
    });
    it.expectNoViolations();
  });

  test.each([
    ["busy", (leg) => leg.busy()],
    ["no_answer", (_, clock) => clock.advance(10_000)],
    ["failed", (leg) => leg.fail()],
  ])("a placed call that ends as %s gets a run that says so, and no model", async (cause, end) => {
    const it = await rig(reminder(), carrier);
    const { leg, runId } = await it.place({ ...INPUT, ringSeconds: 10 });
    expect(it.server.calls.count).toBe(1);
    await end(leg, it.clock);
    await eventually(() => it.server.calls.count === 0);
    expect((await it.server.runtime.store.journal(runId)).at(-1).input).toMatchObject({
      kind: "hangup",
      cause,
    });
    expect([it.openai.sessions, it.clock.pending]).toEqual([[], 0]);
    it.expectNoViolations();
  });

  test("a voicemail that is known at the pick-up gets the flow's message", async () => {
    const it = await rig(reminder(), carrier);
    const { leg } = await it.place(INPUT);
    const [phone] = await Promise.all([leg.answer(), leg.detect("machine")]);
    await expectMessageLeft(it, it.follow(phone));
  });

  test("a verdict that comes during the opening words cuts them short for the message", async () => {
    const it = await rig(reminder(), carrier);
    const { call, leg } = await pickedUp(it);
    await call.playUntil(() => call.phone.playedMs >= 300);
    await leg.detect("machine");
    await eventually(() => call.phone.clears === 1);
    await expectMessageLeft(it, call);
  });

  test.each(Object.keys(OPENINGS))(
    "a verdict that comes 15 s late still reaches a flow that %s",
    async (kind) => {
      const it = await rig(reminder(OPENINGS[kind]), carrier);
      const { call, leg } = await pickedUp(it);
      await call.playUntil(() => call.phone.playedMs >= 1_500);
      await it.clock.advance(15_000);
      expect([call.events("ended"), call.said().length]).toEqual([[], 1]);
      await leg.detect("machine");
      await expectMessageLeft(it, call);
    },
  );

  test.each([
    ["says that it is a person", (leg) => leg.detect("human")],
    ["never comes", (_, clock) => clock.advance(VERDICT_WAIT_MS)],
  ])("a flow that waits to hang up does so when the verdict %s", async (_, settle) => {
    const it = await rig(reminder(OPENINGS["hangs up"]), carrier);
    const { call, leg } = await pickedUp(it);
    await call.playUntil(() => call.phone.playedMs >= 1_500);
    await settle(leg, it.clock);
    await call.over();
    expect(call.said()).toEqual(["Hello Acme, it is today."]);
    expect(await lastInput(call)).toMatchObject({ kind: "hangup", cause: "flow_hung_up" });
  });

  test("a flow with no voicemail path hangs up on one, and says why", async () => {
    const it = await rig(shop(), carrier);
    const { call, leg } = await pickedUp(it, {});
    await call.quiet();
    await leg.detect("machine");
    await call.over();
    expect([call.said().length, call.phone.endedBy]).toEqual([1, "server"]);
    expect(await lastInput(call)).toMatchObject({ kind: "hangup", cause: "voicemail" });
    it.expectNoViolations();
  });
});
