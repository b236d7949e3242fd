import { defineFlow, effect } from "ringfence";

/** Saving fails, and BREAK leads to a timer whose step throws, which parks the run. */
export const desk = defineFlow({
  name: "desk",
  actions: { NEXT: { key: "1" }, SAVE: { key: "2" }, BREAK: { key: "3" }, END: { key: "9" } },
  effects: { save: effect(() => Promise.reject(new Error("The disk is full."))) },
  machine: {
    initial: "first",
    states: {
      first: { on: { NEXT: "second", BREAK: "breaking" } },
      second: { on: { SAVE: "saving", END: "done" } },
      saving: { invoke: { src: "save", onDone: "done", onError: "second" } },
      breaking: {
        after: {
          100: {
            target: "done",
            guard() {
              throw new Error("The guard is broken.");
            },
          },
        },
      },
      done: { type: "final", meta: { say: "Goodbye." } },
    },
  },
});
