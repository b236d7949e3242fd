import { choice, defineFlow, personName, request, say, setLanguage, time } from "ringfence";
import { describe, expect, test } from "vitest";
import { untranslated } from "../../src/core/flow-texts.ts";
import {
  agendaFlow,
  chooseFlight,
  dine,
  EARLY,
  fly,
  formFlow,
  LATE,
  signedIn,
  talk,
  write,
} from "./counter.ts";

const es = {
  "book a flight": "reservar un vuelo",
  "book a table": "reservar una mesa",
  "I will book {flight}.": "Voy a reservar {flight}.",
  "the {name} flight to {city} for {price:money}": "el vuelo {name} a {city} por {price:money}",
  "I will seat {guests} in the {room}.": "Serán {guests} en {room}.",
  "You have table {result}.": "Tiene la mesa {result}.",
  "It is full.": "Está lleno.",
  guests: "personas",
  room: "sala",
  garden: ["el jardín", "jardín"],
  hall: "el salón",
};
const flow = agendaFlow({ fly, dine }, { translations: { es } });
const TABLE = { guests: 2, room: "hall" };
const toSpanish = (run) => run.act("call.change_language", { language: "es" });

describe("a change of language puts the open question again", () => {
  test.each([
    ["the menu", [], "Puedo ayudarle a reservar un vuelo o reservar una mesa. ¿Qué desea hacer?"],
    ["a field", [["DINE"]], "Necesito este dato: personas."],
    ["a choice", [["DINE", { guests: 2 }]], "Elija sala: ¿el jardín o el salón?"],
    ["a complaint", [["DINE", { guests: 20, room: "hall" }]], "Necesito este dato: personas."],
    ["what to change", [["DINE", TABLE], ["ANSWER_NO"]], "¿Qué desea cambiar: personas o sala?"],
    ["anything else", [["DINE"], ["call.cancel"]], "¿Puedo ayudarle en algo más?"],
    [
      "the goodbye",
      [["DINE"], ["END_CALL"]],
      "Antes de irse: usted quería reservar una mesa, y aún no está hecho. ¿Lo terminamos?",
    ],
  ])("at %s", (_, actions, question) => {
    const run = signedIn(flow);
    for (const [action, params] of actions) run.act(action, params);
    const { turn, context } = run.snapshot;
    toSpanish(run);
    expect([run.view.prompt, run.snapshot.turn, run.snapshot.context]).toEqual([question, turn + 1, context]);
  });

  test("at offers, whose ids stand", () => {
    const run = signedIn(flow);
    run.act("FLY", { city: "Paris" });
    run.finish([EARLY, LATE]);
    const [id] = run.offers("FLY", "flight");
    toSpanish(run);
    expect(run.view.prompt).toBe("Tengo early o late. ¿Cuál prefiere?");
    expect(run.act("FLY", { flight: id }).verdict.accepted).toBe(true);
  });

  test.each([
    ["a near match", { name: "Anna Ruis" }, /^Tengo Ana Ruiz\. ¿Es correcto\?$/],
    ["no match", { name: "Mei Wong" }, /^No encuentro Mei Wong\./],
    ["a policy", { name: "Ana Ruiz", at: "19:00" }, /^Está lleno\./],
    ["an ambiguous value", { name: "Ana Ruiz", at: "7" }, /^Necesito este dato/],
  ])("at %s", (_, params, question) => {
    const definition = {
      fields: { name: personName(), at: time() },
      among: { name: () => ["Ana Ruiz"] },
      check: { at: () => "It is full." },
    };
    const run = talk(formFlow(definition, { translations: { es } }));
    run.act("ORDER", params);
    toSpanish(run);
    expect(run.view.prompt).toMatch(question);
  });

  test("at a read-back, which must be heard again", () => {
    const run = chooseFlight(signedIn(flow));
    run.hear();
    toSpanish(run);
    expect(run.view.say).toMatch(/^Voy a reservar el vuelo early a Paris por .*¿Lo confirma\?$/);
    expect(run.agree("AGREE_TO_PLAN", { transcript: "Sí" }).verdict.reason).toBe("needs_consent");
  });
});

test("a change in the middle of a plan keeps the consent, and the result is told in the new language", () => {
  const run = chooseFlight(signedIn(flow));
  run.act("DINE", TABLE);
  run.yes();
  toSpanish(run);
  run.finish(null);
  run.decline("It is full.");
  expect(run.said()).toEqual(["Está lleno."]);
});

test.each([
  ["Sí, por favor.", true],
  ["si", true],
  ["De acuerdo", true],
  ["Yes", false],
  ["¿Sí?", false],
  ["Sí, pero a las cinco", false],
  ["Bueno", false],
  ["No, gracias", false],
  ["Así está bien", false],
])("in Spanish, that %j is a yes is %s", (transcript, accepted) => {
  const run = signedIn(flow);
  toSpanish(run);
  run.act("DINE", { guests: 2, room: "jardín" });
  run.hear();
  expect(run.agree("AGREE_TO_PLAN", { transcript }).verdict.accepted).toBe(accepted);
});

test("with none named the language is the next, and one that the flow lacks is refused", () => {
  const run = talk(flow);
  expect(run.act("call.change_language", { language: "fr" }).verdict.reason).toBe("invalid_params");
  const locales = [1, 2].map(() => run.act("call.change_language").snapshot.locale);
  expect(locales).toEqual(["es", "en"]);
  expect(talk(agendaFlow()).act("call.change_language").verdict.reason).toBe("not_allowed_here");
});

test("setLanguage governs the words after it, and not those before", () => {
  const entry = [say("It is full."), setLanguage("es"), say("It is full.")];
  const run = signedIn(agendaFlow({ fly, dine }, { translations: { es }, serving: { entry } }));
  expect(run.said()).toEqual(["It is full.", "Está lleno."]);
  expect(run.view.prompt).toMatch(/^Puedo ayudarle/);
});

test("a flow that is written in Spanish has Spanish lines, and can change to English", () => {
  const texts = { label: "pedir", readBack: "Le traigo {bebida}.", done: "Listo." };
  const en = {
    pedir: "order",
    "Le traigo {bebida}.": "I will bring {bebida}.",
    "Listo.": "Done.",
    bebida: "drink",
    agua: "water",
    leche: "milk",
  };
  const spanish = defineFlow({
    name: "bar",
    locale: "es",
    translations: { en },
    requests: { pedir: request({ ...texts, fields: { bebida: choice(["agua", "leche"]) }, write }) },
    machine: { initial: "a", states: { a: { meta: { agenda: true }, onDone: "b" }, b: { type: "final" } } },
  });
  expect(untranslated(spanish, spanish.languages.get("en"))).toEqual([]);
  const run = talk(spanish);
  run.act("PEDIR", { bebida: "agua" });
  expect(run.view.say).toBe("Le traigo agua. ¿Lo confirma?");
  run.act("call.change_language");
  expect(run.view.say).toBe("I will bring water. Shall I go ahead?");
  expect(run.yes().verdict.accepted).toBe(true);
});

test("a line of the flow's own counts in another language only once it is translated", () => {
  const lines = { askField: "Your {label}?" };
  const asked = (own) => {
    const run = talk(formFlow({ fields: { name: personName() } }, { lines, translations: { es: own } }));
    return [run.view.prompt, toSpanish(run) && run.view.prompt];
  };
  expect(asked({})).toEqual(["Your name?", "Necesito este dato: name."]);
  expect(asked({ "Your {label}?": "¿Su {label}?", name: "nombre" })[1]).toBe("¿Su nombre?");
});
