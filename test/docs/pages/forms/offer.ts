import { defineFlow, form, lookup, offer } from "ringfence";
import { day, time } from "../machines/clinic/diary.ts";

type Slot = { day: string; time: string };
const FREE_SLOTS = "select day, time from free_slots($1, $2, $3)";

// EXAMPLE

const visit = form({
  description: "The caller said when",
  // EXAMPLE
});

export default defineFlow({
  name: "example",
  forms: { visit },
  machine: {
    initial: "choosing",
    on: { "offer.expired": {} },
    states: { choosing: { meta: { form: "visit" }, onDone: "done" }, done: { type: "final" } },
  },
});
