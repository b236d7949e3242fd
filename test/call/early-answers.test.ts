import { defineFlow, digits, money, secret } from "ringfence";
import { describe, expect, test, vi } from "vitest";
import bank from "../../machines/bank/flow.ts";
import { act, CARRIERS, eventually, rig, silence, tone, UNWANTED } from "../support/rig.ts";

/** A timer replaces the first question with one whose answer does something else. */
const switching = (first, second) =>
  defineFlow({
    name: "switching",
    actions: { FIRST: first, SECOND: second },
    machine: {
      initial: "first",
      states: {
        first: { meta: { prompt: "Keep the account?" }, on: { FIRST: "kept" }, after: { 2000: "second" } },
        second: { meta: { prompt: "Close it?" }, on: { SECOND: "closed" } },
        kept: {},
        closed: {},
      },
    },
  });

async function atTerms(it) {
  const call = await it.answered();
  for (const keys of ["123456#", "4321#", "1", "40#", "1"]) await call.keyIn(keys);
  return call;
}

describe.each(CARRIERS)("on %s", (carrier) => {
  test("a key pressed while the old question still plays does not answer the new one", async () => {
    const it = await rig(switching({ key: "1" }, { key: "1" }), carrier);
    it.script.push([{ say: "Keep the account?", ms: 6_000 }], [{ say: "Close it?" }], [{ say: "Close it?" }]);
    const call = await it.dial();
    await call.playUntil(() => call.said().includes("Close it?"));
    await call.press("1");
    await call.quiet();
    expect([call.state, call.events("tool"), call.said().length]).toEqual(["second", [], 3]);
    await call.keyIn("1");
    expect(call.state).toBe("closed");
  });

  test("a yes that straddles the change cannot be used by the model, and the next one can", async () => {
    const it = await rig(switching({}, {}), carrier);
    const call = await it.answered();
    await call.cutIn();
    await call.play(tone(2_000));
    await eventually(() => call.state === "second");
    it.script.push(UNWANTED, [act("SECOND")], [act("SECOND")]);
    await call.play(silence(640));
    await call.quiet();
    expect(call.events("tool").map(({ reason }) => reason)).toEqual(["stale", "stale"]);
    await call.turn("yes", [act("SECOND")]);
    expect(call.state).toBe("closed");
  });

  test("a secret that is half keyed when the question changes goes nowhere", async () => {
    const it = await rig(
      switching({ params: { pin: secret(digits(4)) } }, { params: { amount: money() } }),
      carrier,
    );
    const call = await it.answered();
    await call.press("43");
    await it.clock.advance(2_000);
    await eventually(() => call.state === "second");
    await call.quiet();
    await call.phone.press("21#");
    await call.keyIn("7#");
    expect(call.events("tool")).toMatchObject([{ args: { params: { amount: "7" } }, accepted: true }]);
  });

  test("a key that lands just after a read-back has begun does not confirm it", async () => {
    const it = await rig(bank, carrier);
    const call = await it.answered();
    for (const keys of ["123456#", "4321#", "1"]) await call.keyIn(keys);
    const before = call.phone.playedMs;
    await call.press("4#");
    await call.playUntil(() => call.phone.playedMs >= before + 200);
    await call.phone.press("1");
    await call.quiet();
    expect([call.state, call.phone.clears]).toEqual(["signedIn.confirming", 0]);
    expect(call.said().filter((text) => text.startsWith("That is $4.00"))).toHaveLength(1);
  });
});

test("a PIN keyed straight after the customer number is recorded nowhere", async () => {
  const it = await rig(bank);
  const call = await it.answered();
  await call.keyIn("1234564321#");
  expect(call.said()).toContain("The customer number must be 6 digits.");
  const seen = [
    await call.journal(),
    call.events("transcript"),
    call.events("tool"),
    it.openai.sessions[0].received,
  ];
  expect(JSON.stringify(seen)).not.toMatch(/(?<![\w-])\d*564321(?![\w-])/);
});

test("when nobody can tell whether a yes was stored, the caller is told so and not asked again", async () => {
  const it = await rig(bank);
  const call = await atTerms(it);
  const { store } = it.server.runtime;
  const append = store.append.bind(store);
  vi.spyOn(store, "append").mockImplementationOnce((...args) =>
    append(...args).then(() => Promise.reject(new Error("Lost"))),
  );
  vi.spyOn(store, "load").mockRejectedValueOnce(new Error("Away"));
  await call.keyIn("1");
  await call.over();
  await it.server.runtime.idle();
  expect(call.said().at(-1)).toMatch(/^Sorry, I cannot tell whether that went through/);
  expect(await it.db.query("select amount_cents from bank_transfers")).toEqual([{ amount_cents: 4_000 }]);
});

test("an empty reply is not left as dead air", async () => {
  const it = await rig(bank);
  const call = await it.answered();
  await call.turn("", []);
  expect(call.said().at(-1)).toBe("Please say or key in your six-digit customer number.");
});
