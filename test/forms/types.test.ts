import { test } from "vitest";
import { expectTypeErrors } from "../support/type-checks.ts";

const SOUND = `
import { choice, defineFlow, effect, form, integer, lookup, offer, optional, personName, request, saga, setLanguage } from "ringfence";
import { assign } from "xstate";

const city = choice(["Paris", "Rome"]);
const flights = lookup({
  description: "Flights",
  params: { city },
  run: ({ tier }: { tier: string }, { params }) => [{ name: tier + params.city, price: 1 }],
});
const cars = lookup({ description: "Cars", run: (context: { licence: string }) => [{ make: context.licence }] });

const traveller = form({
  fields: { name: personName(), age: optional(integer({ min: 1, max: 99 })), car: offer(cars, { say: "{make}" }) },
  ask: { name: "Who is it?" },
  confirm: ["name"],
  dependsOn: { age: ["name"] },
  check: { age: (age: number, context: { least: number }) => age < context.least && "Too young." },
});

const fly = request({
  label: "fly",
  fields: { city, flight: offer(flights, { say: "{name} {city}" }), bags: optional(integer({ min: 0, max: 3 })) },
  check: { flight: (flight) => flight.price > 5 && "Too dear." },
  readBack: "{flight} {bags}",
  write: effect((input: { identity: string; flight: { price: number }; bags?: number }) => input.flight.price),
  done: "Done.",
});

const greet = request({
  label: "greet",
  fields: { friend: personName() },
  among: { friend: (context: { friends: string[]; traveller: { name?: string } }) => context.friends },
  readBack: "{friend}",
  write: saga<{ friend: string }>().step("send", ({ friend }) => friend),
  done: "Done.",
});

export default defineFlow({
  name: "trips",
  context: { who: "", tier: "", licence: "", least: 18, friends: [""] },
  forms: { traveller },
  requests: { fly, greet },
  translations: { es: {} },
  machine: {
    initial: "asking",
    states: {
      asking: {
        meta: { form: "traveller", hold: ["fly"] },
        on: { "form.stuck": "done" },
        onDone: { target: "serving", actions: assign({ who: ({ context }) => traveller.filled(context.traveller).name }) },
      },
      serving: { meta: { agenda: true }, on: { TRAVELLER: "asking", "offer.expired": "asking" }, onDone: "done" },
      done: { entry: setLanguage("es"), type: "final" },
    },
  },
});`;

const MISTAKES = {
  formName: ['form: "traveller"', 'form: "traveler"'],
  requestAsForm: ['form: "traveller"', 'form: "fly"'],
  heldName: ['hold: ["fly"]', 'hold: ["flee"]'],
  actionName: ["TRAVELLER:", "TRAVELER:"],
  askedField: ["ask: { name", "ask: { nome"],
  confirmedField: ['confirm: ["name"]', 'confirm: ["nome"]'],
  dependency: ['age: ["name"]', 'age: ["nome"]'],
  matchedField: ["among: { friend", "among: { fiend"],
  checkedField: ["check: { age", "check: { ago"],
  checkedRow: ["flight.price > 5", "flight.cost > 5"],
  checkResult: ['flight.price > 5 && "Too dear."', "flight.price > 5"],
  filledField: ["(context.traveller).name", "(context.traveller).nome"],
  unfilledField: ["traveller.filled(context.traveller).name", "context.traveller.name"],
  writeType: ["flight: { price: number }", "flight: { price: string }"],
  writeExtra: ["{ identity: string;", "{ identity: string; seat: string;"],
  writeEverythingAndMore: [
    "flight: { price: number }; bags?",
    'city: "Paris" | "Rome"; seat: string; flight: { name: string; price: number }; bags?',
  ],
  writeOptional: ["bags?: number", "bags: number"],
  sagaInput: ["saga<{ friend: string }>", "saga<{ friend: string; card: string }>"],
  requestLookupContext: ['tier: "", ', ""],
  formLookupContext: ['licence: "", ', ""],
  checkContext: ["least: 18, ", ""],
  amongContext: [', friends: [""]', ""],
  language: ['setLanguage("es")', 'setLanguage("fr")'],
};

test("forms, offers and requests are typed from their fields and the rest of the flow", () => {
  expectTypeErrors(SOUND, MISTAKES);
});
