import { defineFlow, effect, text } from "ringfence";
import { child } from "ringfence/agents";
import { assign } from "xstate";
import { z } from "zod";

export const DAY_MS = 86_400_000;

/** Notes the item in a table of its own, and then waits up to three days for an operator. */
export const permit = defineFlow({
  name: "permit",
  calls: false,
  migrations: ["create table permit_notes (item text)"],
  inputs: { item: text() },
  context: ({ input }) => ({ item: input.item, by: "" }),
  output: { schema: z.object({ by: z.string().min(2) }), from: ({ by }) => ({ by }) },
  effects: {
    note: effect(({ item }, { once }) =>
      once((tx) => tx.query("insert into permit_notes values ($1)", [item])),
    ),
  },
  machine: {
    initial: "noting",
    states: {
      noting: {
        invoke: { src: "note", input: ({ context }) => context, onDone: "asking", onError: "refused" },
      },
      asking: {
        meta: { approval: { title: "Fetch {item}" } },
        on: {
          "operator.approved": { target: "granted", actions: assign({ by: ({ event }) => event.operator }) },
          "operator.denied": "refused",
        },
        after: { [3 * DAY_MS]: "refused" },
      },
      granted: { type: "final" },
      refused: { type: "final", meta: { fails: "No {item} today." } },
    },
  },
});

export const errand = (calls = false, item = "milk") =>
  defineFlow({
    name: "errand",
    calls,
    context: { by: "", problem: "", who: "ann" },
    identity: ({ who }) => who,
    actions: { LEAVE: {}, BREAK: {} },
    effects: { ask: child(permit), fail: effect(() => Promise.reject(new Error("It broke."))) },
    machine: {
      initial: "waiting",
      states: {
        waiting: {
          invoke: {
            src: "ask",
            input: { item },
            onDone: { target: "done", actions: assign({ by: ({ event }) => event.output.by }) },
            onError: { target: "done", actions: assign({ problem: ({ event }) => event.error.message }) },
          },
          on: { LEAVE: "done", BREAK: ".breaking" },
          initial: "calm",
          states: { calm: {}, breaking: { invoke: { src: "fail" } } },
        },
        done: { type: "final" },
      },
    },
  });

export default errand();
