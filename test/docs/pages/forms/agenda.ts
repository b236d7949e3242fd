import { defineFlow, lookup, offer, request } from "ringfence";
import { book, day, freeSlots, service, time } from "../machines/clinic/diary.ts";

const slot = offer(freeSlots, { say: "{day:date} at {time:time}" });

export default defineFlow({
  name: "example",
  context: { patientId: "patient-1" },
  identity: ({ patientId }) => patientId,
  // EXAMPLE
  machine: {
    initial: "serving",
    states: {
      // EXAMPLE
      done: { type: "final" },
    },
  },
  // EXAMPLE
});
