import { defineFlow, effect, integer } from "ringfence";
import { assign } from "xstate";

// An effect may be run again after a crash. `once` makes its write happen one time.
const book = effect(({ guests }: { guests: number }, { once }) =>
  once(async (tx) => {
    await tx.query("insert into table_bookings (guests) values ($1)", [guests]);
  }),
);

export default defineFlow({
  name: "booking",
  title: "Corner Kitchen",
  persona: "You take tonight's bookings for the Corner Kitchen. Be brief and friendly.",
  demo: { Guests: "four", "To confirm": "yes, or 1" },
  context: { guests: 0 },
  // All that the model can ask for. Each state offers only some.
  actions: {
    GIVE_GUESTS: {
      description: "The caller said how many are coming",
      params: { guests: integer({ min: 1, max: 8, label: "number of guests" }) },
    },
    CONFIRM: { description: "The caller agrees to the booking", consent: { effects: ["book"] }, key: "1" },
    CHANGE: { description: "The caller wants another number", phrases: ["no", "change"], key: "2" },
  },
  effects: { book },
  migrations: ["create table table_bookings (guests integer not null, booked_at timestamptz default now())"],
  // `npm run check` looks for a call that breaks one.
  invariants: [
    { name: "no booking without a yes", each: "book", needs: ["GIVE_GUESTS", "CONFIRM"] },
    { name: "one booking for each call", atMostOnce: "book" },
  ],
  machine: {
    initial: "asking",
    states: {
      asking: {
        meta: { prompt: "This is the Corner Kitchen. How many guests are coming tonight?" },
        on: {
          GIVE_GUESTS: { target: "confirming", actions: assign({ guests: ({ event }) => event.guests }) },
        },
      },
      confirming: {
        meta: { say: "A table for {guests}, tonight. Shall I book it?", mustHear: true },
        on: { CONFIRM: "booking", CHANGE: "asking" },
      },
      booking: {
        invoke: {
          src: "book",
          input: ({ context }) => ({ guests: context.guests }),
          onDone: "booked",
          onError: "failed",
        },
      },
      booked: { type: "final", meta: { say: "Your table is booked. See you tonight. Goodbye." } },
      failed: { type: "final", meta: { say: "Sorry, I could not book that. Please call again. Goodbye." } },
    },
  },
});
