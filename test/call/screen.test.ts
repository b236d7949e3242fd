import { defineFlow, digits, effect, secret } from "ringfence";
import { expect, test } from "vitest";
import { assign } from "xstate";
import { FULL_ENTRY_MS } from "../../src/call/key-buffer.ts";
import { replay } from "../../src/core/replay.ts";
import { step } from "../../src/core/step.ts";
import { act, eventually, rig, silence, tone } from "../support/rig.ts";
import { pageCall } from "./page-caller.ts";

const PIN = "864213";
const door = defineFlow({
  name: "door",
  context: { pin: { secret: "" }, stayed: false },
  actions: {
    ID: { params: { id: digits(2) } },
    STAY: {},
    PIN: { params: { pin: secret(digits(6)) } },
    ACCEPT: { consent: true },
  },
  effects: { check: effect(() => true) },
  machine: {
    initial: "id",
    states: {
      id: { on: { ID: "pin", STAY: { actions: assign({ stayed: true }) } } },
      pin: { on: { PIN: { target: "checking", actions: assign({ pin: ({ event }) => event.pin }) } } },
      checking: { invoke: { src: "check", input: ({ context }) => context.pin, onDone: "terms" } },
      terms: {
        meta: {
          say: "These terms are long, and they take a while to read out. Do you agree?",
          mustHear: true,
        },
        on: { ACCEPT: "id" },
      },
    },
  },
});

async function answered() {
  const it = await rig(door);
  const call = await pageCall(it);
  await call.quiet();
  return { it, call, session: it.openai.sessions[0] };
}

/** Has the model's next response take `ms` to begin. */
async function slowly(it, ms, turn) {
  const gate = Promise.withResolvers();
  const before = it.openai.sessions[0].responses.length;
  it.script.push([{ hold: gate.promise }, { say: "Well.", ms: 100 }]);
  await turn();
  await eventually(() => it.openai.sessions[0].responses.length > before);
  await it.clock.advance(ms);
  gate.resolve();
}

test("a screen is told of each step that moves the run, with its transitions, and of no secret", async () => {
  const { call } = await answered();
  await call.turn("my pin", [act("PIN")]);
  await call.turn("stay", [act("STAY")]);
  for (const keys of ["12#", `${PIN}#`]) await call.keyIn(keys);

  const journal = await call.journal();
  const takenAt = (seq) => {
    const { snapshot } = replay([door], { flow: "door", flowVersion: 1 }, journal, { to: seq - 1 });
    return step(door, snapshot, journal[seq - 1].input).moves[0].taken.map(({ id }) => id);
  };
  const steps = call.shown("step");
  expect(steps.map(({ seq, state, entered, taken }) => [seq, state, entered, taken.length])).toEqual([
    [1, "id", ["id"], 0],
    [3, "id", [], 1],
    [4, "pin", ["pin"], 1],
    [5, "checking", ["checking"], 1],
    [6, "terms", ["terms"], 1],
  ]);
  for (const { seq, taken } of steps.slice(1)) expect(taken).toEqual(takenAt(seq));
  expect(JSON.stringify(call.shown())).not.toContain(PIN);
});

test("a fork that is taken up begins with where it stands", async () => {
  const { it, call } = await answered();
  await call.keyIn("12#");
  const forked = await fetch(`${it.server.url}/api/runs/${call.events("started")[0].runId}/fork`, {
    method: "POST",
    headers: { authorization: `Bearer ${it.server.adminToken}` },
    body: JSON.stringify({ to: 2 }),
  });
  it.server.calls.divertNextTo((await forked.json()).id);
  const second = await pageCall(it);
  await second.quiet();
  expect(second.shown("step")).toMatchObject([{ state: "pin", seq: (await second.journal()).length }]);
});

test("a screen is shown what the model has confirmed, once for each change", async () => {
  const { it, call, session } = await answered();
  const given = () => ({
    instructions: session.config.instructions,
    tools: session.config.tools.map(({ type: _, ...tool }) => tool),
  });
  const first = given();
  await call.turn("stay", [act("STAY")]);
  await call.keyIn("12#");
  const expected = [
    { type: "briefing", state: "id", ...first },
    { type: "briefing", state: "pin", ...given() },
  ];
  expect(call.shown("briefing")).toEqual(expected);

  session.drop();
  await eventually(() => it.openai.sessions[1]?.responses.length > 0);
  await call.quiet();
  expect(call.shown("briefing")).toEqual(expected);
});

test("a turn's delay runs from its end to the first sound of the answer", async () => {
  const { it, call } = await answered();
  const turns = [
    [300, () => call.type("hello")],
    [500, () => call.speak("hello")],
    [700, () => call.press("12").then(() => it.clock.advance(FULL_ENTRY_MS))],
  ];
  for (const [index, [ms, turn]] of turns.entries()) {
    await slowly(it, ms, turn);
    await eventually(() => call.shown("delay").length > index);
    await call.quiet();
  }
  const [typed, spoken, keyed, ...more] = call.shown("delay");
  expect([typed, keyed, more]).toEqual([
    { type: "delay", via: "text", ms: 300 },
    { type: "delay", via: "keypad", ms: 700, pauseMs: FULL_ENTRY_MS },
    [],
  ]);
  // The turn ends within the last frames that the caller sends.
  expect(spoken).toMatchObject({ via: "speech", pauseMs: 600 });
  expect(spoken.ms).toBeGreaterThanOrEqual(500);
  expect(spoken.ms).toBeLessThanOrEqual(560);
});

test("a turn that the caller continues has one delay, from its real end", async () => {
  const { it, call, session } = await answered();
  await call.speak("my number", [{ hold: new Promise(() => {}) }]);
  await eventually(() => session.responses.length === 2);
  await it.clock.advance(1_000);
  await slowly(it, 200, () => call.type("is twelve"));
  await eventually(() => call.shown("delay").length > 0);
  await call.quiet();
  expect(call.shown("delay")).toEqual([{ type: "delay", via: "text", ms: 200 }]);
});

test.each([
  ["Uh-huh.", []],
  ["Wait.", ["speech"]],
])("%j over a required text has the delays %j", async (words, vias) => {
  const { call, session } = await answered();
  await call.keyIn("12#");
  await call.press(`${PIN}#`);
  await eventually(() => call.state === "terms" && call.phone.playing);
  const before = call.shown("delay").length;
  session.willHear(words);
  await call.play(Buffer.concat([tone(300), silence(640)]));
  await eventually(() => call.shown("transcript").some(({ text }) => text === words));
  await call.quiet();
  expect(
    call
      .shown("delay")
      .slice(before)
      .map(({ via }) => via),
  ).toEqual(vias);
});

test("a phone call has none of these events", async () => {
  const it = await rig(door);
  const call = await it.answered();
  await call.turn("twelve", [act("ID", { id: "12" })]);
  expect([call.state, ...["step", "briefing", "delay"].flatMap(call.events)]).toEqual(["pin"]);
});
