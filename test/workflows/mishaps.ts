import { choice, defineFlow, effect } from "ringfence";

const WAYS = ["fails", "parks", "idles"];

export default defineFlow({
  name: "mishaps",
  calls: false,
  inputs: { way: choice(WAYS) },
  context: ({ input }) => input,
  actions: { GO: {} },
  effects: { fail: effect(() => Promise.reject(new Error("It broke."))) },
  machine: {
    initial: "choosing",
    states: {
      choosing: {
        always: WAYS.map((target) => ({ target, guard: ({ context }) => context.way === target })),
      },
      fails: { type: "final", meta: { fails: "No luck." } },
      parks: { invoke: { src: "fail" } },
      idles: { on: { GO: "fails" } },
    },
  },
});
