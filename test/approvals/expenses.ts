import { defineFlow, money, text } from "ringfence";
import { assign } from "xstate";

export const DAY_MS = 24 * 60 * 60_000;

/** A claim needs two different approvers within two days. One over $1,000 then needs `finance` too. */
export default defineFlow({
  name: "expenses",
  context: { cents: 0, purpose: "", first: "", chats: 0 },
  actions: {
    CLAIM: { params: { cents: money(), purpose: text() } },
    AMEND: { params: { cents: money() } },
    CHAT: {},
  },
  machine: {
    initial: "asking",
    states: {
      asking: {
        on: {
          CLAIM: {
            target: "waiting",
            actions: assign(({ event: { cents, purpose } }) => ({ cents, purpose })),
          },
        },
      },
      waiting: {
        meta: { approval: { title: "Pay {cents:money} for {purpose}", show: ["cents", "purpose"] } },
        after: { [2 * DAY_MS]: "timedOut" },
        on: {
          AMEND: { actions: assign({ cents: ({ event }) => event.cents }) },
          CHAT: { actions: assign({ chats: ({ context }) => context.chats + 1 }) },
          "operator.denied": "denied",
          "operator.approved": [
            {
              guard: ({ context }) => context.first === "",
              actions: assign({ first: ({ event }) => event.operator }),
            },
            {
              guard: ({ context, event }) => event.operator !== context.first,
              meta: { refusal: "{first} has approved {purpose} already. It needs someone else." },
              target: "routing",
            },
          ],
        },
      },
      routing: {
        always: [{ guard: ({ context }) => context.cents > 1_000_00, target: "large" }, { target: "paid" }],
      },
      large: {
        meta: { approval: { title: "Release {cents:money}", permission: "finance" } },
        on: { "operator.approved": "paid" },
      },
      paid: { type: "final" },
      denied: { type: "final" },
      timedOut: { type: "final" },
    },
  },
});
