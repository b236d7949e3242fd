import { defineFlow, digits } from "../../../src/index.ts";

/** For the local engine, which is asked to hear four digits. */
export default defineFlow({
  name: "bench-code",
  context: {},
  actions: { ENTER: { description: "The caller gave their code", params: { code: digits(4) } } },
  machine: {
    initial: "asking",
    states: {
      asking: { meta: { say: "Your code?" }, on: { ENTER: "done" } },
      done: { type: "final", meta: { say: "Thank you." } },
    },
  },
});
