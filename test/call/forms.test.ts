import {
  choice,
  date,
  defineFlow,
  digits,
  effect,
  form,
  lookup,
  offer,
  request,
  say,
  secret,
} from "ringfence";
import { describe, expect, test } from "vitest";
import { assign } from "xstate";
import { SPANISH_LINES, STOCK_LINES } from "../../src/core/stock-lines.ts";
import { QUICK_EFFECT_MS } from "../../src/membrane/membrane.ts";
import { act, eventually, rig, silence, tone, UNWANTED } from "../support/rig.ts";

const HOURS = { call: "hours", args: {} };
const SPANISH = act("call.change_language", { language: "es" });
const YES = act("AGREE_TO_PLAN");
const ROWS = ["A", "B", "C", "D", "E"].map((row) => ({ row }));
const TICKET = "I will book row A for the play. Shall I go ahead?";
const CLOSING = [{ say: "We close at five.", ms: 300 }];

const es = {
  "row {row}": "la fila {row}",
  "We are open until five.": "Abrimos hasta las cinco.",
  "I will book {seat} for the {show}.": "Voy a reservar {seat} para {show}.",
  "I will keep {drink} for you.": "Le guardo {drink}.",
};

function theatre({ seats = () => ROWS.slice(0, 1), hours = () => "We are open until five." } = {}) {
  const show = choice(["play", "opera"]);
  const free = lookup({ description: "Free rows", params: { show }, run: seats });
  return defineFlow({
    name: "theatre",
    translations: { es },
    requests: {
      ticket: request({
        label: "book a ticket",
        fields: { show, seat: offer(free, { say: "row {row}" }) },
        readBack: "I will book {seat} for the {show}.",
        write: effect(() => null),
        done: "It is booked.",
      }),
      drink: request({
        label: "order a drink",
        fields: { drink: choice(["tea", "wine"]) },
        readBack: "I will keep {drink} for you.",
        write: effect(() => null),
        done: "It is kept.",
      }),
    },
    asides: { hours: lookup({ description: "When we are open", run: hours }) },
    machine: {
      initial: "serving",
      states: {
        serving: { meta: { agenda: true }, onDone: "done" },
        done: { type: "final", meta: { say: "Goodbye." } },
      },
    },
  });
}

/** It has a secret, and holds a form until the caller is verified. */
function members({ hours = () => "We are open until five.", onId = [] } = {}) {
  return defineFlow({
    name: "members",
    translations: { es },
    context: { note: "private" },
    actions: { ID: { params: { id: digits(3) } }, PIN: { params: { pin: secret(digits(4)) } } },
    forms: { visit: form({ fields: { day: date({ when: "future" }), born: date({ when: "past" }) } }) },
    asides: { hours: lookup({ description: "When we are open", run: hours }) },
    machine: {
      initial: "id",
      states: {
        id: {
          meta: { prompt: "Your number?", hold: ["visit"] },
          on: { ID: { target: "known", actions: onId } },
        },
        known: { meta: { say: "Press on?", hold: ["visit"] }, on: { ID: "pin" } },
        pin: { meta: { prompt: "Your PIN?" }, on: { PIN: "visiting" } },
        visiting: { meta: { form: "visit" }, onDone: "done" },
        done: { type: "final", meta: { say: "Goodbye." } },
      },
    },
  });
}

async function ring(flow) {
  const it = await rig(flow);
  await it.server.recorded;
  const call = await it.answered();
  return {
    ...it,
    call,
    outputs: () => it.openai.sessions.at(-1).items.flatMap(({ json }) => json ?? []),
    /** What the agent says in the course of `work`. */
    async saidIn(work) {
      const before = call.said().length;
      await work();
      return call.said().slice(before);
    },
  };
}

/** A call whose look-up is still under way after the first turn, until `finish` is called. */
async function inSlowLookup(...calls) {
  const found = Promise.withResolvers();
  const it = await ring(theatre({ seats: () => found.promise }));
  await it.call.speak("A ticket for the play.", [act("TICKET", { show: "play" }), ...calls]);
  await eventually(() => it.call.state === "serving.ticket.findingSeat");
  return { ...it, finish: () => found.resolve(ROWS.slice(0, 1)) };
}

describe("an aside", () => {
  test("is offered before verification, is given no context, and has its result translated", async () => {
    const contexts = [];
    const hours = (context) => contexts.push(context) && "We are open until five.";
    const { call, openai, outputs } = await ring(members({ hours }));
    expect(openai.sessions.at(-1).config.tools.map(({ name }) => name)).toContain("hours");
    await call.turn("When do you close?", [HOURS]);
    expect(outputs().at(-1)).toMatchObject({ result: "We are open until five.", state: "id" });
    await call.turn("¿A qué hora cierran?", [SPANISH, HOURS]);
    expect(outputs().at(-1)).toMatchObject({ result: "Abrimos hasta las cinco.", state: "id" });
    expect(contexts).toEqual([{}, {}]);
  });

  test("uses up no try, even when the model gets its params wrong, and nor does another request", async () => {
    const { call } = await ring(theatre());
    await call.turn("A ticket.", [act("TICKET")]);
    for (let times = 0; times < 3; times++) {
      await call.turn("When do you close?", [{ call: "hours", args: { day: "today" } }], [HOURS]);
      await call.turn("And a beer.", [act("DRINK", { drink: "beer" })]);
    }
    expect(call.said().join(" ")).not.toContain(STOCK_LINES.stuck);
    for (let times = 0; times < 3; times++) await call.turn("The film.", [act("TICKET", { show: "film" })]);
    expect(call.said().at(-1)).toContain(STOCK_LINES.stuck);
  });

  test("is answered although the same turn has begun a slow look-up", async () => {
    const { call, clock, script, finish } = await inSlowLookup(HOURS);
    script.push(CLOSING);
    await clock.advance(QUICK_EFFECT_MS);
    await call.playUntil(() => call.said().length > 1);
    finish();
    await call.playUntil(() => call.said().includes(TICKET));
    expect(call.said()).toContain("We close at five.");
  });

  test("is answered before a state's own words, which are still said", async () => {
    const { call, saidIn } = await ring(members());
    const turn = () => call.turn("123, and when do you close?", [act("ID", { id: "123" }), HOURS], CLOSING);
    expect(await saidIn(turn)).toEqual(["We close at five.", "Press on?"]);
  });

  test("is answered before the goodbye", async () => {
    const { call, saidIn } = await ring(theatre());
    const turn = () => call.turn("When do you close? That is all.", [HOURS, act("END_CALL")], CLOSING);
    expect(await saidIn(turn)).toEqual(["We close at five.", "Goodbye."]);
  });
});

describe("what the caller says during a look-up", () => {
  test("is taken in before the read-back, and can answer nothing in it", async () => {
    const { call, clock, openai, script, finish, outputs } = await inSlowLookup();
    await clock.advance(QUICK_EFFECT_MS);
    await call.playUntil(() => call.said().includes(STOCK_LINES.holding) && !call.phone.playing);
    await call.cutIn();
    finish();
    await eventually(() => call.state === "serving.readingBack");
    script.push(UNWANTED, [act("ANSWER_NO"), act("DRINK", { drink: "tea" })]);
    await call.speak("No, wait, and a tea.");
    await call.quiet();

    expect(outputs().slice(-2)).toMatchObject([{ reason: "stale" }, { success: true }]);
    expect(call.said().at(-1)).toBe(
      "I will book row A for the play. I will keep tea for you. Shall I go ahead?",
    );
    expect(openai.violations).toEqual([]);
  });

  test("does not lose the rest of the reply that it cut across", async () => {
    const tea = act("DRINK", { drink: "tea" });
    const { call, openai, script, finish, outputs } = await inSlowLookup(tea);
    openai.sessions.at(-1).willHear("Hello?");
    await call.play(Buffer.concat([tone(300), silence(700)]));
    await eventually(() => call.events("transcript").some(({ text }) => text === "Hello?"));
    script.push([tea]);
    finish();
    await eventually(() => outputs().length >= 2);
    expect(outputs()[1].hint).toMatch(/^This was not run/);
    await call.quiet();
    expect(call.said().at(-1)).toContain("I will keep tea for you.");
  });
});

test("a correction that is refused is spoken to, although a request was added beside it", async () => {
  const { call, saidIn } = await ring(theatre());
  await call.turn("A ticket for the play.", [act("TICKET", { show: "play" })]);
  const calls = [act("TICKET", { show: "film" }), act("DRINK", { drink: "tea" })];
  const turn = () =>
    call.turn("Make it the film, and a tea.", calls, [{ say: "There is no film.", ms: 300 }]);
  expect(await saidIn(turn)).toEqual([STOCK_LINES.noted, "There is no film.", STOCK_LINES.goAhead]);
});

test("a model cannot answer a form's yes-or-no question before it is put", async () => {
  const { call, outputs } = await ring(theatre());
  await call.turn("A ticket.", [act("TICKET")]);
  await call.turn("Goodbye.", [act("END_CALL")], [act("END_CALL")]);
  expect([call.state, outputs().at(-1).reason]).toEqual(["serving.leaving", "stale"]);
  await call.turn("No.", [act("ANSWER_NO")]);
  expect(call.state).toBe("done");
});

describe("a change of language", () => {
  test("does not make the rest of its sentence stale", async () => {
    const { call } = await ring(members());
    await call.turn("Mi número es 123.", [SPANISH, act("ID", { id: "123" })]);
    expect(call.state).toBe("known");
  });

  test("gives no consent to the text that was heard before it", async () => {
    const { call, outputs } = await ring(theatre());
    await call.turn("A tea.", [act("DRINK", { drink: "tea" })]);
    await call.turn("Sí.", [SPANISH, YES]);
    expect(outputs().at(-1).success).toBe(false);
    expect(call.said().at(-1)).toBe("Le guardo tea. ¿Lo confirma?");
  });

  test("to the language of the call costs nothing, so a yes beside it counts", async () => {
    const { call } = await ring(theatre());
    await call.turn("Un té.", [SPANISH, act("DRINK", { drink: "tea" })]);
    await call.turn("Sí.", [SPANISH, YES]);
    expect(call.state).toBe("serving.anythingElse");
  });

  test("that names none is made once, however often the reply asks", async () => {
    const { call, openai } = await ring(theatre());
    await call.turn("Hola.", [act("call.change_language"), act("call.change_language")]);
    expect(openai.sessions.at(-1).config.instructions).toContain("The call is in Spanish.");
  });

  test("governs a holding line that was already due", async () => {
    const { call, ...it } = await ring(theatre());
    const slow = Promise.withResolvers();
    await call.speak("Hola.", [SPANISH], [{ hold: slow.promise }]);
    await eventually(() => it.script.length === 0);
    await call.stopwatch()(2_500);
    slow.resolve();
    expect(call.said().at(-1)).toBe(SPANISH_LINES.holding);
  });

  test("governs a built-in line that was already queued", async () => {
    const { call, saidIn } = await ring(theatre());
    await call.turn("A tea.", [act("DRINK", { drink: "tea" })]);
    const said = await saidIn(() => call.turn("Y una entrada.", [act("TICKET"), SPANISH]));
    expect(said).toContain(SPANISH_LINES.noted);
  });

  test("leaves a flow's own line, which was worded before it, to a voice of that language", async () => {
    const { call, openai } = await ring(members({ onId: [say("Hello again.")] }));
    await call.turn("123, en español.", [act("ID", { id: "123" }), SPANISH]);
    const [hello] = openai.speechRequests.filter(({ input }) => input === "Hello again.").slice(-1);
    expect(hello.instructions).toBeUndefined();
  });

  test("leaves nothing of the other language to be repeated", async () => {
    const { call, script, saidIn } = await ring(theatre());
    await call.turn("Hello.", [{ say: "What can I do for you?", ms: 300 }]);
    const said = await saidIn(async () => {
      await call.turn("¿Puede repetirlo?", [SPANISH, act("call.repeat")], [{ say: "¿Qué desea?", ms: 300 }]);
    });
    expect([said, script]).toEqual([["¿Qué desea?"], []]);
  });
});

describe("by keypad", () => {
  test("a repeat of a read-back tells the keys once", async () => {
    const { call, saidIn } = await ring(theatre());
    for (const keys of ["2", "1"]) await call.keyIn(keys);
    const said = await saidIn(() => call.keyIn("*"));
    expect(said).toEqual([
      expect.stringMatching(/^Please listen to the end.* For no, press 2\.$/),
      "I will keep tea for you. Shall I go ahead?",
    ]);
  });

  test("a repeat names only keys that mean what it says", async () => {
    const { call, saidIn } = await ring(theatre({ seats: () => ROWS }));
    for (const keys of ["1", "1", "9"]) await call.keyIn(keys);
    const said = await saidIn(() => call.keyIn("*"));
    expect(said.join(" ").match(/For row \w, press 1/g)).toEqual(["For row A, press 1"]);
  });

  test("a fault of the flow's is reported in the call's language", async () => {
    const broken = assign(() => JSON.parse("{"));
    const { call, saidIn } = await ring(members({ onId: [broken] }));
    await call.keyIn("8#");
    expect(await saidIn(() => call.keyIn("123#"))).toContain(SPANISH_LINES.unavailable);
  });

  test("a caller who speaks over a reprompt is answered", async () => {
    const { call, ...it } = await ring(theatre());
    await call.keyIn("2");
    await it.waitOut(() => call.activity !== "listening");
    await eventually(() => call.activity === "speaking");
    // Over "Are you still there?", so none of the question has played.
    await call.turn("Tea, please.", [act("DRINK", { drink: "tea" })]);
    expect(call.said().at(-1)).toBe("I will keep tea for you. Shall I go ahead?");
  });

  test("questions go back to the model once the caller speaks, even if it takes no action", async () => {
    const { call, ...it } = await ring(theatre());
    await call.keyIn("2");
    await call.turn("What do you have?");
    const said = await it.saidIn(async () => {
      await it.waitOut(() => call.activity !== "listening");
      await call.quiet();
    });
    expect(said).toEqual([STOCK_LINES.stillThere, "All right."]);
  });
});

describe("in a flow with a secret", () => {
  const recorded = async (call) =>
    JSON.stringify([
      (await call.journal()).map(({ input }) => input.params),
      call.events("tool").map(({ args }) => args),
    ]);

  test("a number that rides along with a value's own words is not recorded", async () => {
    const { call, outputs } = await ring(members());
    const params = { day: "tomorrow, PIN 4321", born: "March fourth, PIN four three two one" };
    await call.turn("Tomorrow.", [act("VISIT", params)]);
    expect(await recorded(call)).not.toMatch(/4321|three|two/);
    expect(outputs().at(-1).context.visit).toEqual({
      day: { given: "Wednesday, January 2" },
      born: { notTaken: "In which year?" },
    });
  });

  test("nor is what a model passes to an aside that does not take it", async () => {
    const { call, outputs } = await ring(members());
    await call.turn("When do you close?", [{ call: "hours", args: { pin: "4321" } }]);
    expect(outputs().at(-1).reason).toBe("invalid_params");
    expect(await recorded(call)).not.toContain("4321");
  });

  test("a repair is taken whatever params come with it, and they are dropped", async () => {
    const { call, outputs } = await ring(members());
    await call.turn("Say that again.", [act("call.repeat", { id: "4321" })]);
    expect(outputs().at(-1).success).toBe(true);
    expect(await recorded(call)).not.toContain("4321");
  });
});

test("each form action has a shape of its own, and the text that never changes comes first", async () => {
  const { call, openai } = await ring(theatre({ seats: () => ROWS }));
  const config = () => openai.sessions.at(-1).config;
  const [fixed] = config().instructions.split("# Current step");
  await call.turn("A ticket for the play.", [act("TICKET", { show: "play" })]);
  const { properties, required } = config().tools.find(({ name }) => name === "take_action").parameters;

  expect(config().instructions.startsWith(fixed)).toBe(true);
  expect(required).toEqual(["action"]);
  expect(
    properties.params.anyOf.map((it) => [it.description, Object.keys(it.properties), it.required]),
  ).toEqual([
    ["The params of TICKET.", ["show", "seat", "request", "first"], []],
    ["The params of DRINK.", ["drink", "request", "first"], []],
    ["The params of call.change_language.", ["language"], []],
  ]);
});

test("a model may leave another shape's fields empty in a form's action", async () => {
  const { call } = await ring(theatre());
  await call.turn("A tea.", [act("DRINK", { drink: "tea", show: null, seat: "" })]);
  expect(call.state).toBe("serving.readingBack");
});
