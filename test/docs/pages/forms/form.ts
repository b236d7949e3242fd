import { date, defineFlow, effect, form, personName } from "ringfence";

// EXAMPLE

export default defineFlow({
  name: "example",
  targets: { person: "+15555550188" },
  effects: {
    findPatient: effect(async (_: { name: string; birthDate: string }) => null, { readOnly: true }),
  },
  // EXAMPLE
  machine: {
    initial: "identifying",
    states: {
      // EXAMPLE
      serving: { type: "final" },
      unknown: { type: "final" },
    },
  },
});
