import { defineFlow, digits, form } from "ringfence";
import { expect, test } from "vitest";
import { assign, setup } from "xstate";
import { chooseFlight, city, dine, EARLY, flight, fly, talk } from "./counter.ts";

const forms = { order: form({ fields: { city, flight } }) };
const asking = { meta: { form: "order" }, onDone: "ready" };
const ready = { meta: { prompt: "Ready." }, on: { "offer.expired": "asking" } };
const serving = {
  initial: "serving",
  states: { serving: { meta: { agenda: true }, onDone: "done" }, done: {} },
};
const TABLE = { guests: 2, room: "hall" };

test("a machine built with setup() keeps its own context and named pieces around a form", () => {
  const machine = setup({
    guards: { inParis: ({ context }) => context.order.city === "Paris" },
    actions: { count: assign({ count: ({ context }) => context.count + 1 }) },
  }).createMachine({
    context: () => ({ count: 0 }),
    initial: "asking",
    states: {
      asking: { ...asking, entry: "count", exit: "count", onDone: { guard: "inParis", target: "ready" } },
      ready,
    },
  });
  const run = chooseFlight(talk(defineFlow({ name: "built", forms, machine })), "ORDER");
  expect([run.state, run.snapshot.context]).toMatchObject(["ready", { count: 2, order: { flight: EARLY } }]);
});

test("a form works deep in a machine whose states have ids of their own", () => {
  const inner = { id: "inner", initial: "asking", states: { asking: { ...asking, id: "mine" }, ready } };
  const machine = { id: "other", initial: "a", states: { a: { initial: "b", states: { b: inner } } } };
  const run = chooseFlight(talk(defineFlow({ name: "deep", forms, machine })), "ORDER");
  expect(run.state).toBe("a.b.ready");
  run.fire();
  expect(run.state).toBe("a.b.asking.findingFlight");
});

test("a form can be a parallel region, beside one that works in the background", () => {
  const clock = {
    initial: "waiting",
    states: { waiting: { after: { 1000: "over" } }, over: { type: "final" } },
  };
  const both = { type: "parallel", states: { asking: { meta: { form: "order" } }, clock }, onDone: "ready" };
  const order = form({ fields: { id: digits(4) }, confirm: ["id"] });
  const machine = { initial: "both", states: { both, ready: {} } };
  const run = talk(defineFlow({ name: "regions", forms: { order }, machine }));
  run.act("ORDER", { id: "1234" });
  const { turn } = run.snapshot;
  run.fire();
  expect(run.snapshot.turn).toBe(turn);
  run.act("ANSWER_YES");
  expect(run.state).toBe("ready");
});

test("a hold around a parallel agenda neither doubles a request nor changes one that is being written", () => {
  const machine = { type: "parallel", meta: { hold: ["dine"] }, states: { background: {}, main: serving } };
  const run = talk(defineFlow({ name: "regions", requests: { fly, dine }, machine }));
  run.act("DINE", TABLE);
  expect(run.agenda()).toHaveLength(1);
  run.yes();
  expect(run.act("DINE", { guests: 5 }).verdict.accepted).toBe(false);
});

test("two regions that hold the same request take it once", () => {
  const holds = { meta: { hold: ["dine"] } };
  const door = { type: "parallel", states: { left: holds, right: holds } };
  const machine = { initial: "door", states: { door, main: serving } };
  const run = talk(defineFlow({ name: "regions", requests: { dine }, machine }));
  run.act("DINE", TABLE);
  expect(run.agenda()).toHaveLength(1);
});
