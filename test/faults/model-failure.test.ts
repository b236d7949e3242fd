import { describe, expect, test, vi } from "vitest";
import { DEAD_AIR_MS } from "../../src/call/dead-air.ts";
import { MAX_FAILURES_IN_ROW } from "../../src/call/voice.ts";
import { STOCK_LINES } from "../../src/core/stock-lines.ts";
import { URGENT_MS } from "../../src/voice/speakers.ts";
import { act, CARRIERS, eventually, rig, tone } from "../support/rig.ts";
import { chosen, itemsOf, never, sent, shop } from "./shop.ts";

const rateLimit = (wait) => ({ fail: "rate_limit_exceeded", message: `Please try again in ${wait}.` });

async function scene(carrier, env) {
  const order = vi.fn(() => "R7");
  const it = await rig(shop({ order }), carrier, env);
  const failures = () => it.logged.filter((line) => line.includes("The voice model failed")).length;
  return {
    it,
    failures,
    /** The caller speaks, and the model's replies are these. Gives a stopwatch that began with the first. */
    async failedTurn(call, first, ...others) {
      const begun = Promise.withResolvers();
      const timed = () => {
        begun.resolve(call.stopwatch());
        return first;
      };
      await call.speak("is it in stock?", timed, ...others);
      return begun.promise;
    },
    /** The call is where it was, with these voices so far, and the order can still be made. */
    async expectCarriesOn(call, voices) {
      await eventually(() => call.events("voice").length === voices.length);
      await call.quiet();
      expect([call.state, call.events("voice").map(({ name }) => name)]).toEqual(["chosen", voices]);
      if (voices.at(-1) === "openai") await call.turn("yes", [act("ORDER")]);
      else await call.keyIn("1");
      await call.keyIn("9");
      await call.over();
      expect(order.mock.calls.map(([item]) => item)).toEqual(["4711"]);
      expect([await it.runs(), call.said().at(-1)]).toMatchObject([[{ status: "done" }], "Goodbye."]);
      if (!env) it.expectNoViolations();
    },
  };
}

async function expectSoundInTime(timeToSound, stallMs) {
  expect(await timeToSound(stallMs)).toBeLessThanOrEqual(3_000);
}

describe.each(CARRIERS)("on %s", (carrier) => {
  test("a socket that drops on a quiet line is reopened, with the conversation so far", async () => {
    const { it, expectCarriesOn } = await scene(carrier);
    const call = await chosen(it);
    it.openai.sessions[0].drop();
    await expectSoundInTime(call.stopwatch());
    const [, second] = it.openai.sessions;
    expect(second.items.slice(0, 3).map(({ text }) => text)).toEqual([
      "All right.",
      "item 4711",
      "Order 4711?",
    ]);
    expect(second.responses).toMatchObject([{ instructions: expect.stringMatching(/step: chosen.*4711/s) }]);
    await expectCarriesOn(call, ["openai", "openai"]);
  });

  test("a socket that drops in the middle of a reply is reopened, and the caller's turn is answered", async () => {
    const { it, expectCarriesOn } = await scene(carrier);
    const call = await chosen(it);
    const before = call.phone.playedMs;
    const half = [
      { say: "It is in", ms: 1_000 },
      { hold: never, midItem: true },
    ];
    await call.speak("is it in stock?", half, [{ say: "It is in stock." }]);
    await call.playUntil(() => call.phone.playedMs - before >= 400);
    const timeToSound = call.stopwatch(before + 1_000 - call.phone.playedMs);
    it.openai.sessions[0].drop();
    await eventually(() => call.said().includes("It is in stock."));
    await expectSoundInTime(timeToSound);
    expect(itemsOf(it.openai.sessions[1], "caller").at(-1).text).toBe("is it in stock?");
    await expectCarriesOn(call, ["openai", "openai"]);
  });

  test("a socket that drops while the caller speaks is reopened, and the caller is told that words were lost", async () => {
    const { it, expectCarriesOn } = await scene(carrier);
    const call = await chosen(it);
    await call.cutIn();
    it.openai.sessions[0].drop();
    await expectSoundInTime(call.stopwatch());
    expect(call.said()[2]).toBe(STOCK_LINES.missed);
    await expectCarriesOn(call, ["openai", "openai"]);
  });

  test("a socket that drops during a write loses neither the write nor its result", async () => {
    const write = Promise.withResolvers();
    const order = vi.fn(() => write.promise);
    const it = await rig(shop({ order }), carrier);
    const call = await chosen(it);
    await call.speak("yes", [act("ORDER")]);
    await eventually(() => call.state === "ordering");
    const timeToSound = call.stopwatch();
    it.openai.sessions[0].drop();
    await eventually(() => it.logged.join().includes("The voice model failed"));
    write.resolve("R42");
    await expectSoundInTime(timeToSound);
    await call.quiet();
    const [, second] = it.openai.sessions;
    expect([order.mock.calls.length, itemsOf(second, "tool_output")]).toEqual([1, []]);
    expect(second.responses).toMatchObject([{ instructions: expect.stringContaining("R42") }]);
    await call.keyIn("9");
    await call.over();
    it.expectNoViolations();
  });

  test("when socket after socket drops before a reply, the local engine takes over", async () => {
    const { it, expectCarriesOn } = await scene(carrier);
    const call = await chosen(it);
    const drop = () => {
      it.openai.sessions.at(-1).drop();
      return [{ hold: never }];
    };
    it.script.push(...Array(MAX_FAILURES_IN_ROW).fill(drop));
    drop();
    await expectSoundInTime(call.stopwatch());
    await expectCarriesOn(call, ["openai", "openai", "openai", "local"]);
  });

  test("a session that expires with no warning is reopened", async () => {
    const { it, expectCarriesOn } = await scene(carrier);
    const call = await chosen(it);
    const [session] = it.openai.sessions;
    const error = { type: "invalid_request_error", code: "session_expired", message: "It is over." };
    session.send({ type: "error", error });
    await eventually(() => it.logged.join().includes("session_expired"));
    session.drop();
    await expectSoundInTime(call.stopwatch());
    expect(call.events("voice")[1].problem).toContain("session_expired");
    await expectCarriesOn(call, ["openai", "openai"]);
  });

  test("a response that fails is asked for again on the same socket", async () => {
    const { it, failedTurn, expectCarriesOn } = await scene(carrier);
    const call = await chosen(it);
    await expectSoundInTime(await failedTurn(call, [{ fail: "server_error" }], [{ say: "It is." }]));
    await call.quiet();
    expect(call.said().slice(2)).toEqual(["It is."]);
    await expectCarriesOn(call, ["openai"]);
  });

  test("an action in a response that then fails is answered once, and not taken", async () => {
    const { it, failedTurn, expectCarriesOn } = await scene(carrier);
    const call = await chosen(it);
    await expectSoundInTime(await failedTurn(call, [act("FINISH"), { fail: "server_error" }]));
    expect(itemsOf(it.openai.sessions[0], "tool_output").slice(1)).toMatchObject([
      { json: { success: false } },
    ]);
    await expectCarriesOn(call, ["openai"]);
  });

  test.each([
    ["responses fail three times in a row", Array(3).fill([{ fail: "server_error" }])],
    ["a rate limit asks for a long wait", [[rateLimit("1m12s")]]],
    ["the account's quota has run out", [[{ fail: "insufficient_quota" }]]],
  ])("when %s, the local engine takes over", async (_, replies) => {
    const { it, failedTurn, expectCarriesOn } = await scene(carrier);
    const call = await chosen(it);
    await expectSoundInTime(await failedTurn(call, ...replies));
    await it.openai.sessions[0].closed;
    expect([it.script, call.said()[2]]).toEqual([[], STOCK_LINES.missed]);
    await expectCarriesOn(call, ["openai", "local"]);
  });

  test.each([
    [1_200, []],
    [3_000, [STOCK_LINES.holding]],
  ])("a rate limit's wait of %i ms is sat out, and the reply is asked for again", async (ms, meanwhile) => {
    const { it, failures, failedTurn, expectCarriesOn } = await scene(carrier);
    const call = await chosen(it);
    const [session] = it.openai.sessions;
    const timeToSound = await failedTurn(call, [rateLimit(`${ms / 1000}s`)], [{ say: "It is." }]);
    await eventually(() => failures() === 1);
    const requests = sent(session, "response.create").length;
    await it.clock.advance(1_100);
    expect(sent(session, "response.create")).toHaveLength(requests);
    await expectSoundInTime(timeToSound, Math.min(ms, DEAD_AIR_MS) - 1_100);
    await call.quiet();
    expect(call.said().slice(2)).toEqual([...meanwhile, "It is."]);
    await expectCarriesOn(call, ["openai"]);
  });

  test("a refused key is named but not shown, and the local engine takes the whole call", async () => {
    const { it, expectCarriesOn } = await scene(carrier, { OPENAI_API_KEY: "sk-wrong" });
    const call = await it.dial();
    await expectSoundInTime(call.stopwatch());
    await call.quiet();
    expect(call.events("voice")[0].problem).toMatch(/401.*Check OPENAI_API_KEY/);
    await call.keyIn("4711#");
    await expectCarriesOn(call, ["local"]);
    expect(it.logged.join()).not.toContain("sk-wrong");
  });

  describe.each([
    [503, MAX_FAILURES_IN_ROW + 1],
    [429, 1],
    [401, 1],
  ])("a connection that is refused with %i", (status, tries) => {
    test(`is tried ${tries} time(s) at the start of a call, which the local engine then takes`, async () => {
      const { it, failures, expectCarriesOn } = await scene(carrier);
      it.openai.faults.refuseConnections = status;
      const call = await it.dial();
      await expectSoundInTime(call.stopwatch());
      await call.quiet();
      expect([failures(), call.events("voice")[0].problem]).toEqual([
        tries,
        expect.stringContaining(`${status}`),
      ]);
      await call.keyIn("4711#");
      await expectCarriesOn(call, ["local"]);
    });

    test("after a drop leaves the local engine to go on from the same state", async () => {
      const { it, expectCarriesOn } = await scene(carrier);
      const call = await chosen(it);
      it.openai.faults.refuseConnections = status;
      it.openai.sessions[0].drop();
      await expectSoundInTime(call.stopwatch());
      await expectCarriesOn(call, ["openai", "local"]);
    });
  });

  test("a swap that is rejected gets no reply under the old view, and the local engine goes on from the new", async () => {
    const { it, failedTurn, expectCarriesOn } = await scene(carrier);
    const call = await it.answered();
    it.openai.faults.rejectUpdates = true;
    await expectSoundInTime(await failedTurn(call, [act("CHOOSE", { item: "4711" })]));
    await expectCarriesOn(call, ["openai", "local"]);
    expect(it.openai.sessions[0].responses.slice(2)).toMatchObject([
      { instructions: expect.stringContaining("step: chosen") },
    ]);
    expect(call.said()[1]).toBe("Shall I order it?");
  });

  test("a socket that falls silent before a swap is covered for, and then replaced", async () => {
    const { it, failures, expectCarriesOn } = await scene(carrier);
    const call = await it.answered();
    it.openai.faults.silent = true;
    const timeToSound = call.stopwatch();
    await call.phone.press("4711#");
    await eventually(() => sent(it.openai.sessions[0], "session.update").length === 2);
    it.openai.faults.silent = false;
    await expectSoundInTime(timeToSound, DEAD_AIR_MS);
    await it.waitOut(() => failures() === 1, 3_000);
    await expectSoundInTime(call.stopwatch());
    await expectCarriesOn(call, ["openai", "openai"]);
  });

  test.each([
    ["before the caller speaks", () => {}],
    ["while the caller speaks", (call) => call.cutIn()],
  ])("a socket that falls silent %s is noticed, and replaced", async (_, begin) => {
    const { it, failures, expectCarriesOn } = await scene(carrier);
    const call = await chosen(it);
    await begin(call);
    it.openai.faults.silent = true;
    await call.play(tone(200));
    const timeToSound = call.stopwatch();
    await it.waitOut(() => failures() === 1, 3_000);
    it.openai.faults.silent = false;
    await expectSoundInTime(timeToSound);
    expect(call.said()[2]).toBe(STOCK_LINES.missed);
    await expectCarriesOn(call, ["openai", "openai"]);
  });

  test("a noise that a healthy model takes no notice of is not mistaken for its failure", async () => {
    const { it, expectCarriesOn } = await scene(carrier);
    const call = await chosen(it);
    await call.play(tone(20));
    await it.clock.advance(1_200);
    await eventually(() => sent(it.openai.sessions[0], "session.update").length === 3);
    await it.clock.advance(5_000);
    expect(call.said()).toHaveLength(2);
    await expectCarriesOn(call, ["openai"]);
  });

  test("a reply that hangs is covered for, and then left for the local engine", async () => {
    const { it, failures, failedTurn, expectCarriesOn } = await scene(carrier);
    const call = await chosen(it);
    await expectSoundInTime(await failedTurn(call, [{ hold: never }]), DEAD_AIR_MS);
    expect(call.said().at(-1)).toBe(STOCK_LINES.holding);
    await it.waitOut(() => failures() === 1, 10_000);
    await expectSoundInTime(call.stopwatch());
    await expectCarriesOn(call, ["openai", "local"]);
  });

  test.each([500, 429, "cut"])(
    "when OpenAI speech fails (%s), the local voice says the exact words",
    async (fault) => {
      const { it, expectCarriesOn } = await scene(carrier);
      const call = await chosen(it);
      it.openai.faults.speech = fault;
      const before = call.phone.playedMs;
      await call.press("5");
      await expectSoundInTime(call.stopwatch());
      await call.quiet();
      expect(call.said()[2]).toBe(STOCK_LINES.wrongKey);
      expect(call.phone.playedMs - before).toBeGreaterThan(1_200);
      expect(it.logged.join()).toContain("the local voice speaks instead");
      await expectCarriesOn(call, ["openai"]);
    },
  );

  test("when OpenAI speech hangs, the local voice covers for it, and then says the exact words", async () => {
    const { it, expectCarriesOn } = await scene(carrier);
    const call = await chosen(it);
    it.openai.faults.speech = "hang";
    await call.press("5");
    await eventually(() => it.openai.speechRequests.length === 1);
    await expectSoundInTime(call.stopwatch(), DEAD_AIR_MS + URGENT_MS);
    await it.waitOut(() => it.logged.join().includes("the local voice speaks instead"), 3_000);
    await call.quiet();
    expect(call.said().slice(2, 4)).toEqual([STOCK_LINES.holding, STOCK_LINES.wrongKey]);
    await expectCarriesOn(call, ["openai"]);
  });
});
