import { test } from "vitest";
import { expectTypeErrors } from "../support/type-checks.ts";

const SOUND = `
import { defineFlow, effect, saga } from "ringfence";
import { assign } from "xstate";

const bookCar = effect(async ({ city }: { city: string }) => city.length, { retry: { attempts: 1 } });
const trip = saga<{ city: string }>({ retry: { when: (error) => error instanceof RangeError } })
  .step("flight", (_, { once }) => once(async () => ({ seat: "1A" })), ({ flight }) => flight.seat)
  .step("hotel", ({ flight, city }) => city + flight.seat.trim())
  .step("car", bookCar);

export default defineFlow({
  name: "trip",
  version: 2,
  upgrades: { 1: ({ state, context }) => ({ state, context: { ...context, cars: 0 } }) },
  context: { who: "", city: "", cars: 0 },
  identity: ({ who }) => who,
  actions: { GO: {} },
  effects: { trip },
  machine: {
    initial: "asking",
    on: { "call.rang_back": { actions: assign({ city: ({ event }) => event.context.city }) } },
    states: {
      asking: {
        meta: { approval: { title: "A trip", show: ["city"] } },
        on: { "operator.approved": { target: "booking", actions: assign({ who: ({ event }) => event.operator }) } },
      },
      booking: {
        on: { "call.secret_lost": "asking" },
        invoke: {
          src: "trip",
          input: ({ context }) => ({ city: context.city }),
          onDone: { guard: ({ event }) => event.output.car > 0, actions: assign({ cars: ({ event }) => event.output.car }) },
        },
      },
    },
  },
});`;

const MISTAKES = {
  laterOutput: ["({ flight, city })", "({ flight, city, car })"],
  undoOutput: ["({ flight }) => flight.seat", "({ flight }) => flight.row"],
  stepInput: ["({ city }: { city: string })", "({ city }: { city: string[] })"],
  sagaInput: ["({ city: context.city })", "({ town: context.city })"],
  sagaOutput: ["event.output.car > 0", "event.output.boat > 0"],
  earlierContext: ["event.context.city", "event.context.town"],
  operatorField: ["event.operator", "event.by"],
  operatorEvent: ['"operator.approved"', '"operator.aproved"'],
  shownField: ['show: ["city"]', 'show: ["town"]'],
  identity: ["({ who }) => who", "({ whom }) => whom"],
  retry: ["attempts: 1", "tries: 1"],
};

test("sagas, ring-back and approvals are typed from the rest of the flow", () => {
  expectTypeErrors(SOUND, MISTAKES);
});
