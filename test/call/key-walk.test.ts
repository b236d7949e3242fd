import { choice, defineFlow, digits, effect, money, optional, secret } from "ringfence";
import { expect, test } from "vitest";
import { assign } from "xstate";
import { eventually, rig } from "../support/rig.ts";

const TABLE = "Could you tell me the table? Key in the 2 digits.";
const SIZE = "Could you tell me the size? For small, press 1. For large, press 2.";

const pizza = ({ after, ...rest } = {}) =>
  defineFlow({
    name: "pizza",
    actions: {
      ORDER: {
        key: "1",
        params: { size: choice(["small", "large"]), table: digits(2), tip: optional(money()) },
      },
      LEAVE: { key: "2" },
    },
    machine: {
      initial: "menu",
      states: {
        menu: { meta: { say: "To order, press 1." }, on: { ORDER: "ordered", LEAVE: "done" }, after },
        closing: { meta: { say: "We are closing." }, on: { ORDER: "ordered", LEAVE: "done" } },
        ordered: { meta: { say: "Ordered." }, on: { LEAVE: "done" } },
        done: { type: "final", meta: { say: "Goodbye." } },
      },
    },
    ...rest,
  });

const sent = (call) => call.events("tool").map(({ args }) => args.params);

/** Keys in each entry, and gives what was said in answer to the last. */
async function keyIn(call, ...entries) {
  let before = 0;
  for (const keys of entries) {
    before = call.said().length;
    await call.keyIn(keys);
  }
  return call.said().slice(before).join(" ");
}

test("a walk asks for each field, asks again for a wrong one alone, and sends one action", async () => {
  const it = await rig(pizza());
  const call = await it.answered();
  expect(await keyIn(call, "1")).toBe(SIZE);
  expect(await keyIn(call, "7")).toBe(`The size must be small or large. ${SIZE}`);
  expect(await keyIn(call, "2")).toBe(TABLE);
  expect(await keyIn(call, "123#")).toBe(`The table must be 2 digits. ${TABLE}`);
  expect(await keyIn(call, "12#", "0*00#")).toMatch(/^The tip must be .* Could you tell me the tip\?/);
  expect(await keyIn(call, "*")).toBe("Ordered.");
  expect(sent(call).at(-1)).toEqual({ size: "large", table: "12" });
  it.expectNoViolations();
});

test("a caller who knows the way can key ahead", async () => {
  const call = await (await rig(pizza())).answered();
  await call.phone.press("1212#3*50#");
  await call.playUntil(() => call.state === "ordered");
  expect(sent(call)).toEqual([{ size: "large", table: "12", tip: "3.50" }]);
});

test("after a silence in mid-walk, the walk goes on from its field", async () => {
  const it = await rig(pizza());
  const call = await it.answered();
  const question = await keyIn(call, "1", "2");
  await it.waitOut(() => call.said().at(-1).includes("Are you still there?"));
  await call.quiet();
  expect([sent(call), call.said().at(-1)]).toEqual([[], `Are you still there? ${question}`]);
});

test("a timer that replaces the question ends the walk, and the rest of the entry is dropped", async () => {
  const it = await rig(pizza({ after: { 60000: "closing" }, limits: { silenceMs: 120_000 } }));
  const began = it.clock.now();
  const call = await it.answered();
  await keyIn(call, "1", "2");
  await it.clock.advance(began + 59_500 - it.clock.now());
  await call.press("1");
  await it.clock.advance(1_000);
  await eventually(() => call.said().includes("We are closing."));
  await call.phone.press("2#");
  await call.quiet();
  expect([call.state, sent(call)]).toEqual(["closing", []]);
  expect(await keyIn(call, "1")).toBe(SIZE);
});

test("8 changes the language, and the walk is then in Spanish", async () => {
  const es = { "To order, press 1.": "Para pedir, oprima 1.", table: "mesa" };
  const call = await (await rig(pizza({ translations: { es } }))).answered();
  expect(await keyIn(call, "8")).toMatch(/^Para pedir, oprima 1\./);
  expect(await keyIn(call, "1", "1", "5#")).toBe(
    "El dato de mesa debe tener 2 dígitos. Necesito este dato: mesa. Marque los 2 dígitos.",
  );
});

test("a secret among the fields reaches its effect, and nothing else", async () => {
  const opened = [];
  const flow = defineFlow({
    name: "card",
    context: { pin: null },
    actions: { SIGN_IN: { params: { card: digits(3), pin: secret(digits(7)), branch: digits(2) } } },
    effects: { check: effect((pin, { open }) => void opened.push(open(pin))) },
    machine: {
      initial: "asking",
      states: {
        asking: {
          meta: { prompt: "Please sign in." },
          on: { SIGN_IN: { target: "checking", actions: assign({ pin: ({ event }) => event.pin }) } },
        },
        checking: {
          invoke: { src: "check", input: ({ context }) => context.pin, onDone: "done", onError: "done" },
        },
        done: { type: "final", meta: { say: "Goodbye." } },
      },
    },
  });
  const it = await rig(flow);
  const call = await it.answered();
  expect(call.said()).toEqual(["Please sign in. Could you tell me the card? Key in the 3 digits."]);
  await keyIn(call, "9753186#", "123#", "97531864#", "9753186#", "9753186#", "42#");
  expect(opened).toEqual(["9753186"]);
  const shown = [
    await call.journal(),
    call.events("transcript"),
    call.events("tool"),
    it.logged,
    it.openai.sessions[0].items,
  ];
  expect(shown).not.toContain(undefined);
  expect(JSON.stringify(shown)).not.toContain("9753186");
});
