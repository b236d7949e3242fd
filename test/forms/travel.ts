import {
  choice,
  defineFlow,
  digits,
  email,
  form,
  integer,
  lookup,
  offer,
  optional,
  personName,
  phone,
  request,
} from "ringfence";
import { assign } from "xstate";
import { city, dine, flight, write } from "./counter.ts";

const seats = lookup({ description: "Seats", params: { flight }, run: () => [] });

export const requests = {
  fly: request({
    label: "book a flight",
    fields: {
      city,
      flight,
      seat: optional(offer(seats, { say: "seat {place}", expiresMs: 20_000 })),
      mail: optional(email()),
    },
    ask: { mail: "Where shall I send it?" },
    confirm: ["mail"],
    readBack: "I will book {flight}, {seat}, and write to {mail}.",
    write,
    done: "Booked as {result}.",
  }),
  pay: request({
    label: "pay someone",
    fields: { payee: personName(), sum: integer({ min: 1, max: 900 }), number: optional(phone()) },
    among: { payee: ({ who }) => (who === "1111" ? ["Ana Ruiz", "Jon Reed", "John Reed"] : ["Mei Wong"]) },
    check: { sum: (sum) => sum > 500 && "That is too much." },
    dependsOn: { sum: ["payee"] },
    readBack: "I will pay {payee} {sum}, and text {number}.",
    write,
    done: "Paid.",
  }),
  dine,
};

const hold = ["fly", "pay", "dine"];

/** It has what `clinic` lacks: read-backs of fields, records, chained offers, a person, regions and signing out. */
export const travel = defineFlow({
  name: "travel",
  context: { who: "" },
  identity: ({ who }) => who,
  targets: { person: "+15555550100" },
  translations: {
    es: {
      "I will book {flight}, {seat}, and write to {mail}.": "Reservo {flight}, {seat}, y escribo a {mail}.",
      "I will pay {payee} {sum}, and text {number}.": "Pago {sum} a {payee}, y aviso al {number}.",
      "I will seat {guests} in the {room}.": "Serán {guests} en {room}.",
      "the {name} flight to {city} for {price:money}": "el vuelo {name} a {city} por {price:money}",
      "seat {place}": "asiento {place}",
    },
  },
  actions: { SIGN_OUT: {} },
  forms: {
    member: form({ fields: { id: digits(4), tier: optional(choice(["gold", "blue"])) }, confirm: ["id"] }),
  },
  requests,
  effects: { verify: write },
  machine: {
    type: "parallel",
    meta: { hold },
    states: {
      main: {
        initial: "signingIn",
        states: {
          signingIn: { meta: { form: "member" }, onDone: "verifying" },
          verifying: {
            exit: assign({ member: {} }),
            invoke: {
              src: "verify",
              input: ({ context }) => context.member,
              onDone: [
                {
                  guard: ({ event }) => event.output !== "",
                  target: "serving",
                  actions: assign({ who: ({ event }) => event.output }),
                },
                { target: "signingIn" },
              ],
              onError: "signingIn",
            },
          },
          serving: {
            meta: { agenda: true },
            exit: assign({ who: "" }),
            on: { SIGN_OUT: "signingIn" },
            onDone: "done",
          },
          done: { type: "final" },
        },
      },
      background: {
        initial: "waiting",
        states: { waiting: { after: { 5000: "over" } }, over: { type: "final" } },
      },
    },
  },
});
