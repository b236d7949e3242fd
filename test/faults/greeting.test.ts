import { defineFlow } from "ringfence";
import { describe, expect, test, vi } from "vitest";
import verify from "../../machines/verify/flow.ts";
import { CARRIERS, eventually, rig, silence, tone } from "../support/rig.ts";
import { itemsOf } from "./shop.ts";

const NOTICE = "This call is recorded for training. You may hang up now.";
// The emulator speaks a word in 300 ms.
const NOTICE_MS = 11 * 300;

const withNotice = defineFlow({
  name: "notice",
  actions: { FINISH: {} },
  machine: {
    initial: "notice",
    states: {
      notice: { meta: { say: NOTICE, mustHear: true }, on: { "call.spoken": "open" } },
      open: { on: { FINISH: "done" } },
      done: { type: "final" },
    },
  },
});

/** Dials while the run cannot be stored, and gives the function that lets it be. */
async function dialIntoSlowDatabase(it) {
  const { store } = it.server.runtime;
  const create = store.create.bind(store);
  const { promise, resolve } = Promise.withResolvers();
  const waiting = vi
    .spyOn(store, "create")
    .mockImplementation((...args) => promise.then(() => create(...args)));
  const call = await it.dial();
  await eventually(() => waiting.mock.calls.length > 0);
  return { call, release: resolve };
}

describe.each(CARRIERS)("on %s", (carrier) => {
  test("words spoken while the run is being stored all reach the model, and the caller is greeted once", async () => {
    const it = await rig(verify, carrier);
    const byState = ({ instructions }) =>
      instructions.includes("step: greeting") ? [{ say: "Welcome.", ms: 1_000 }] : [{ say: "ID?", ms: 200 }];
    it.script.push(...Array(4).fill(byState));
    const { call, release } = await dialIntoSlowDatabase(it);
    const hello = tone(300, 555);
    await call.play(Buffer.concat([hello, silence(700)]));
    expect([it.openai.sessions.flatMap(({ received }) => received), call.phone.playedMs]).toEqual([[], 0]);

    release();
    await call.playUntil(() => call.state === "awaitingVerification" && call.activity === "listening");
    const [session] = it.openai.sessions;
    expect(Buffer.from(session.inputAudio()).includes(hello)).toBe(true);
    expect(itemsOf(session, "caller")).toHaveLength(1);
    expect([call.said(), call.phone.playedMs]).toEqual([["Welcome.", "ID?"], 1_200]);
    expect(await it.runs()).toHaveLength(1);
    // The request for the greeting follows a whole turn, and so loses to voice detection.
    expect([it.openai.violations.length, it.avoidableViolations()]).toEqual([1, []]);
  });

  test("keys pressed while the run is being stored are kept", async () => {
    const it = await rig(verify, carrier);
    const { call, release } = await dialIntoSlowDatabase(it);
    await call.phone.press("6789#");
    await it.clock.advance(100);
    release();
    await call.playUntil(() => call.state === "verified");
    expect(call.events("tool")).toMatchObject([{ source: "keypad", accepted: true }]);
  });

  test("the greeting waits for a first update that the model confirms 300 ms late", async () => {
    const it = await rig(verify, carrier);
    const release = it.openai.holdUpdates();
    const call = await it.dial();
    const session = await it.openai.session();
    await eventually(() => session.received.length > 0);
    await it.clock.advance(300);
    expect(session.received.map(({ type }) => type)).toEqual(["session.update"]);

    release();
    await call.quiet();
    expect(session.responses[0].instructions).toContain("step: greeting");
    expect(call.said()).toHaveLength(2);
    it.expectNoViolations();
  });

  test.each(["hello", "hello, who is this please"])(
    "a notice that meets %j after 200 ms is heard whole, and counts only once it has played",
    async (words) => {
      const it = await rig(withNotice, carrier);
      const call = await it.dial();
      const heard = async () => (await call.journal()).filter(({ input }) => input.kind === "heard");
      await call.playUntil(() => call.phone.playedMs >= 200);
      it.openai.sessions[0].willHear(words);
      await call.play(Buffer.concat([tone(300), silence(640)]));
      await eventually(() => call.events("transcript").some(({ from }) => from === "caller"));
      await call.playUntil(() => call.phone.playedMs >= NOTICE_MS - 100);
      expect([call.state, await heard()]).toEqual(["notice", []]);

      await call.playUntil(() => call.state === "open");
      const [{ input, verdict }, ...again] = await heard();
      expect([verdict.accepted, again]).toEqual([true, []]);
      expect(input.played.map(({ text }) => text).join(" ")).toBe(NOTICE);
      expect(input.played.at(-1).endedAt - input.played[0].startedAt).toBeGreaterThan(NOTICE_MS - 100);
      it.expectNoViolations();
    },
  );
});
