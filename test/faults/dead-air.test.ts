import { effect } from "ringfence";
import { describe, expect, test, vi } from "vitest";
import { DEAD_AIR_MS, HOLD_MS } from "../../src/call/dead-air.ts";
import { MAX_NUDGES } from "../../src/call/replies.ts";
import { STOCK_LINES } from "../../src/core/stock-lines.ts";
import { QUICK_EFFECT_MS } from "../../src/membrane/membrane.ts";
import { act, CARRIERS, eventually, rig } from "../support/rig.ts";
import { chosen, itemsOf, shop } from "./shop.ts";

const DESK = "+12025550199";
const KEYPAD_LINE = `${STOCK_LINES.stuck} You can also use the keypad. Which item?`;

const throws = () => Promise.reject(new Error("The warehouse is down."));

function expectOneOutputEach(session) {
  const ids = (kind) => itemsOf(session, kind).map(({ callId }) => callId);
  expect(ids("tool_output")).toEqual(ids("tool_call"));
}

/** The caller has said yes, the write is running, and the holding line has played. */
async function onHold(it) {
  const call = await chosen(it);
  await call.speak("yes", [act("ORDER")]);
  await eventually(() => call.state === "ordering");
  const began = it.clock.now();
  expect(await call.stopwatch()(QUICK_EFFECT_MS)).toBeLessThan(3_000);
  await call.playUntil(() => call.activity === "thinking" && !call.phone.playing);
  expect(call.said().at(-1)).toBe(STOCK_LINES.holding);
  return { call, began };
}

describe.each(CARRIERS)("on %s", (carrier) => {
  test("a look-up that throws gets one output, and the caller is told", async () => {
    const it = await rig(shop({ hours: throws }), carrier);
    const call = await it.answered();
    await call.turn("when are you open?", [{ call: "getHours" }], [{ say: "I cannot see that now." }]);
    const [session] = it.openai.sessions;
    expectOneOutputEach(session);
    expect(itemsOf(session, "tool_output")).toMatchObject([{ json: { reason: "unavailable" } }]);
    expect(call.said().at(-1)).toBe("I cannot see that now.");
    it.expectNoViolations();
  });

  test("a look-up that hangs gets a holding line, one output even if it ends late, and words from a mute model", async () => {
    const lookUp = Promise.withResolvers();
    const hours = vi.fn(() => lookUp.promise);
    const it = await rig(shop({ hours }), carrier);
    const call = await it.answered();
    await call.speak("when are you open?", [{ call: "getHours" }], []);
    await eventually(() => hours.mock.calls.length === 1);
    expect(await call.stopwatch()(DEAD_AIR_MS)).toBeLessThan(3_000);
    await it.waitOut(() => call.events("tool").length === 1);
    await call.quiet();
    expect(call.said().slice(1)).toEqual([STOCK_LINES.holding, "Which item?"]);

    lookUp.resolve("too late");
    await call.turn("hello");
    const [session] = it.openai.sessions;
    expectOneOutputEach(session);
    expect(itemsOf(session, "tool_output")).toMatchObject([{ json: { reason: "unavailable" } }]);
    it.expectNoViolations();
  });

  test("a write that throws gets one output, and the flow's own apology", async () => {
    const it = await rig(shop({ order: throws }), carrier);
    const call = await chosen(it);
    await call.turn("yes", [act("ORDER")], [{ say: "Shall I try again?" }]);
    expectOneOutputEach(it.openai.sessions[0]);
    expect([call.state, ...call.said().slice(-2)]).toEqual([
      "chosen",
      "That order failed.",
      "Shall I try again?",
    ]);
    it.expectNoViolations();
  });

  test("a write that hangs gets one output, and after its last attempt the caller is told that it is in doubt", async () => {
    const write = Promise.withResolvers();
    const order = effect(() => write.promise, { retry: { attempts: 1 } });
    const it = await rig(shop({ effects: { order } }), carrier);
    const { call, began } = await onHold(it);
    expect(await call.stopwatch()(HOLD_MS)).toBeLessThan(HOLD_MS + 500);
    expect(call.said().at(-1)).toBe(STOCK_LINES.stillHolding);
    await it.clock.advance(began + 30_000 - it.clock.now());
    await call.playUntil(() => call.activity === "ended");
    write.resolve("R42");
    await call.over();
    expectOneOutputEach(it.openai.sessions[0]);
    expect(call.said().at(-1)).toBe(STOCK_LINES.parked);
    it.expectNoViolations();
  });

  test("during a 15 s write the caller is held, can talk at 5 s and cut in, and is told the result unasked", async () => {
    const write = Promise.withResolvers();
    const it = await rig(shop({ order: () => write.promise }), carrier);
    const { call, began } = await onHold(it);
    const [session] = it.openai.sessions;
    expect(itemsOf(session, "tool_output").at(-1).json.next).toMatch(/still under way/);

    await it.clock.advance(began + 5_000 - it.clock.now());
    const before = call.phone.playedMs;
    await call.speak("are you there?", [{ say: "Yes, and it is taking a while.", ms: 4_000 }]);
    await call.playUntil(() => call.phone.playedMs - before >= 500);
    await call.cutIn();
    await eventually(() => call.phone.clears === 1 && session.truncations.length === 1);
    await call.speak("fine", [{ say: "Thank you.", ms: 400 }]);
    await call.playUntil(() => call.said().at(-1) === "Thank you." && call.activity === "thinking");

    await it.clock.advance(began + 15_000 - it.clock.now());
    it.script.push(({ instructions }) => [{ say: `Your reference is ${/R\d+/.exec(instructions)}.` }]);
    write.resolve("R42");
    await call.quiet();
    expect([call.state, call.said().at(-1)]).toEqual(["ordered", "Your reference is R42."]);
    expectOneOutputEach(session);
    it.expectNoViolations();
  });

  test("a model that opens and stays mute is covered for, and at its deadline the local engine takes over", async () => {
    const it = await rig(shop(), carrier);
    it.openai.faults.silent = true;
    const call = await it.dial();
    const session = await it.openai.session();
    await eventually(() => session.received.length > 0);
    expect(await call.stopwatch()(DEAD_AIR_MS)).toBeLessThan(3_000);
    await it.waitOut(() => it.logged.join().includes("The voice model failed"), 3_000);
    await call.quiet();
    expect(call.events("voice")).toMatchObject([
      { name: "local", problem: expect.stringMatching(/than 5 s/) },
    ]);
    expect(call.said()).toEqual([STOCK_LINES.holding, expect.stringMatching(/Which item\?$/)]);
    await session.closed;
    await call.keyIn("4711#");
    expect(call.state).toBe("chosen");
  });

  test("a model that keeps sending a refused action is stopped for the keypad, and then for a person", async () => {
    const it = await rig(shop({ targets: { person: DESK } }), carrier);
    const call = await it.answered();
    await call.turn("order it", ...Array(20).fill([act("ORDER")]));
    expect(call.events("tool")).toHaveLength(MAX_NUDGES + 1);
    expect(call.said().at(-1)).toBe(KEYPAD_LINE);

    await call.speak("order it");
    await call.playUntil(() => call.activity === "connecting");
    expect(call.events("tool")).toHaveLength(2 * (MAX_NUDGES + 1));
    expect((await it.carrier.ringing()).to).toBe(DESK);
    expectOneOutputEach(it.openai.sessions[0]);
    it.expectNoViolations();
  });

  test("a model that only ever looks things up is stopped too", async () => {
    const it = await rig(shop(), carrier);
    const call = await it.answered();
    await call.turn("hello", ...Array(20).fill([{ call: "getHours" }]));
    expect([call.events("tool").length, call.said().at(-1)]).toEqual([6, KEYPAD_LINE]);
  });

  test("a model that claims a deed that it has not done is nudged twice, and then the keypad is offered", async () => {
    const it = await rig(shop(), carrier);
    const call = await it.answered();
    const claim = [{ say: "I have placed your order.", ms: 300 }];
    it.script.push(...Array(20).fill(claim));
    for (let turn = 0; turn <= MAX_NUDGES; turn++) await call.turn("item 4711");

    const nudges = itemsOf(it.openai.sessions[0], "system").filter(({ text }) => /No action/.test(text));
    expect([nudges.length, call.state, call.said().at(-1)]).toEqual([MAX_NUDGES, "choosing", KEYPAD_LINE]);
    it.script.length = 0;
    await call.keyIn("4711#");
    expect(call.state).toBe("chosen");
    it.expectNoViolations();
  });

  test("a nudged model can still take the action that it claimed", async () => {
    const it = await rig(shop(), carrier);
    const call = await chosen(it);
    await call.turn("yes", [{ say: "I have placed your order.", ms: 300 }], [act("ORDER")]);
    expect(call.state).toBe("ordered");
  });
});
