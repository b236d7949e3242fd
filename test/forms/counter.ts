import { choice, defineFlow, effect, form, integer, lookup, offer, request } from "ringfence";
import { assign } from "xstate";
import { pureRun } from "../support/pure-run.ts";

export const city = choice(["Paris", "Rome", "Oslo"]);
export const flights = lookup({ description: "Flights", params: { city }, run: () => [] });
export const flight = offer(flights, {
  say: "the {name} flight to {city} for {price:money}",
  short: "{name}",
});
export const write = effect(() => 4);

export const EARLY = { name: "early", city: "Paris", price: 10_000, seatCode: "E-77" };
export const LATE = { name: "late", city: "Paris", price: 20_000, seatCode: "L-88" };

export const fly = request({
  label: "book a flight",
  fields: { city, flight },
  readBack: "I will book {flight}.",
  write,
  done: "Your flight is booked.",
});

export const dine = request({
  label: "book a table",
  fields: { guests: integer({ min: 1, max: 8 }), room: choice(["garden", "hall"]) },
  readBack: "I will seat {guests} in the {room}.",
  write,
  done: "You have table {result}.",
});

/** A flow that asks for one form, named `order`. */
export function formFlow(definition, { asking = {}, states = {}, machine = {}, ...more } = {}) {
  return defineFlow({
    name: "counter",
    forms: { order: form(definition) },
    ...more,
    machine: {
      initial: "asking",
      ...machine,
      states: {
        asking: { onDone: "ready", ...asking, meta: { form: "order", ...asking.meta } },
        ready: { meta: { prompt: "Ready." }, on: { ORDER: "asking", "offer.expired": "asking" } },
        ...states,
      },
    },
  });
}

/** A flow that serves requests to whoever has signed in. */
export function agendaFlow(requests = { fly, dine }, { serving = {}, machine = {}, ...more } = {}) {
  return defineFlow({
    name: "counter",
    context: { who: "" },
    identity: ({ who }) => who,
    actions: { SIGN_IN: { params: { who: choice(["ann", "bob"]) } }, SIGN_OUT: {} },
    requests,
    ...more,
    machine: {
      initial: "door",
      ...machine,
      states: {
        door: {
          meta: { prompt: "Who is it?", hold: Object.keys(requests) },
          on: { SIGN_IN: { target: "serving", actions: assign({ who: ({ event }) => event.who }) } },
        },
        serving: {
          meta: { agenda: true },
          onDone: "done",
          ...serving,
          on: { SIGN_OUT: { target: "door", actions: assign({ who: "" }) }, ...serving.on },
        },
        done: { type: "final" },
      },
    },
  });
}

/** A pure run, with what the tests of forms ask of it. */
export function talk(flow) {
  const run = pureRun(flow);
  const commands = (kind) => run.last.commands.filter((it) => it.kind === kind);
  const end = (outcome) =>
    run.send({ kind: "effect", source: "effect", key: Object.keys(run.snapshot.effects)[0], outcome });
  return Object.assign(run, {
    said: () => commands("say").map(({ text }) => text),
    voided: () => commands("void_consent").length,
    open: () => Object.values(run.snapshot.effects).map(({ name, input }) => [name, input]),
    offers: (action, field) =>
      run.view.actions.find(({ name }) => name === action).params[field]?.schema.enum,
    agenda: () => run.snapshot.context.forms.agenda.map(({ id }) => id),
    fail: (error = "Down.") => end({ status: "failed", error }),
    decline: (error) => end({ status: "failed", error, cause: "declined" }),
    fire: (key = Object.keys(run.snapshot.timers)[0]) => run.send({ kind: "timer", source: "timer", key }),
    yes(action = "AGREE_TO_PLAN") {
      run.hear();
      return run.agree(action);
    },
  });
}

export function signedIn(flow = agendaFlow()) {
  const run = talk(flow);
  run.act("SIGN_IN", { who: "ann" });
  return run;
}

/** Asks for a flight to Paris, and chooses the early one of two. */
export function chooseFlight(run, action = "FLY", more = {}) {
  run.act(action, { city: "Paris", ...more });
  run.finish([EARLY, LATE]);
  run.act(action, { flight: run.offers(action, "flight")[0] });
  return run;
}
