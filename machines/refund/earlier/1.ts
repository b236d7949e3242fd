import { choice, defineFlow, digits, hangUp, say, transferTo } from "ringfence";
import { assign } from "xstate";
import { closeRequest, findOrder, MAX_TRIES, openRequest, payOut, type Standing } from "../effects.ts";
import { migrations } from "../tables.ts";

/** The whole policy. The amount comes from the order, so nothing that the caller or the model says can move it. */
function ruleFor({ cents }: { cents: number }): "refund" | "approval" | "person" {
  if (cents < 50_00) return "refund";
  return cents <= 200_00 ? "approval" : "person";
}

const DAY_MS = 24 * 60 * 60_000;
const HOLD_MS = 45_000;
const ANSWER_MS = 3 * DAY_MS;
const RECONSIDER_MS = 7 * DAY_MS;

const SHOWN = ["orderId", "customerId", "item", "cents", "reason"] as const;

const desk = process.env.REFUND_DESK;
const targets: { person?: string } = desk ? { person: desk } : {};

// Kept so that runs of this version replay. Its states and words must never change.
export default defineFlow({
  name: "refund",
  title: "Maple Home",
  persona: "You take refund requests for Maple Home. Be brief and kind. Never promise or predict a refund.",
  demo: {
    "ZIP code": "94107",
    "Order refunded at once ($24.50)": "1234",
    "Order that needs approval ($120)": "2345",
    "Order for a person ($640)": "3456",
  },
  migrations,
  targets,
  lines: { stillHolding: "Thank you for holding." },
  context: {
    orderId: "",
    zip: "",
    wrongTries: 0,
    customerId: "",
    item: "",
    cents: 0,
    standing: "none" as Standing,
    reason: "",
    approvedBy: "",
    denial: { by: "", note: "" },
  },
  identity: ({ customerId }) => customerId,
  actions: {
    SUBMIT_ORDER: {
      description: "The caller gave their order number",
      params: { orderId: digits(4, { label: "order number" }) },
    },
    SUBMIT_ZIP: {
      description: "The caller gave the ZIP code",
      params: { zip: digits(5, { label: "ZIP code" }) },
    },
    CLASSIFY: {
      description: "The caller said why they want a refund. Choose the nearest reason.",
      params: { reason: choice(["damaged", "different_product", "never_arrived", "something_else"]) },
    },
  },
  effects: { findOrder, openRequest, closeRequest, payOut },
  invariants: [
    { effect: "payOut", needs: ["SUBMIT_ZIP", "found", "openRequest.done"] },
    { atMostOnce: "payOut" },
    {
      name: "from $50, a refund needs an operator's approval",
      effect: "payOut",
      needs: ["operator.approved"],
      when: ({ context }) => context.cents >= 50_00,
    },
    { name: "no refund over $200", in: "paying", requires: ({ context }) => context.cents <= 200_00 },
    { in: "awaitingApproval", on: "operator.denied", leadsTo: ["denying"] },
    { in: "askingReason", requires: ["customerId"] },
  ],
  machine: {
    entry: say("Welcome to Maple Home refunds."),
    initial: "askingOrder",
    states: {
      askingOrder: {
        meta: { prompt: "Please say or key in your four-digit order number." },
        on: {
          SUBMIT_ORDER: { target: "askingZip", actions: assign({ orderId: ({ event }) => event.orderId }) },
        },
      },
      askingZip: {
        meta: { prompt: "What is the five-digit ZIP code that the order was sent to?" },
        on: { SUBMIT_ZIP: { target: "finding", actions: assign({ zip: ({ event }) => event.zip }) } },
      },
      finding: {
        invoke: {
          src: "findOrder",
          input: ({ context: { orderId, zip } }) => ({ orderId, zip }),
          onDone: [
            {
              guard: ({ event }) => event.output.order !== null,
              target: "found",
              actions: assign(({ event }) => ({ ...event.output.order })),
            },
            { guard: ({ event }) => event.output.locked, target: "lockedOut" },
            { guard: ({ context }) => context.wrongTries + 1 === MAX_TRIES, target: "lockedOut" },
            {
              target: "askingOrder",
              actions: [
                assign({ wrongTries: ({ context }) => context.wrongTries + 1 }),
                say("That order number and ZIP code do not match."),
              ],
            },
          ],
          onError: "unavailable",
        },
      },
      found: {
        always: [
          { guard: ({ context }) => context.standing === "open", target: "alreadyOpen" },
          { guard: ({ context }) => context.standing === "paid", target: "alreadyPaid" },
          { guard: ({ context }) => context.standing === "denied", target: "alreadyDenied" },
          {
            guard: ({ context }) => context.standing === "expired",
            target: "askingReason",
            actions: say("Your last request ran out of time with no answer, so let us make a new one."),
          },
          { target: "askingReason" },
        ],
      },
      askingReason: {
        meta: {
          prompt:
            "Why would you like a refund for the {item}? Say damaged, different product, never arrived or something else, or press 1, 2, 3 or 4.",
          instructions: "Only classify their reason. The amount and the decision are not up to you or them.",
        },
        on: { CLASSIFY: { target: "routing", actions: assign({ reason: ({ event }) => event.reason }) } },
      },
      routing: {
        always: [
          { guard: ({ context }) => ruleFor(context) !== "person", target: "opening" },
          { target: desk ? "connecting" : "nobodyReached" },
        ],
      },
      opening: {
        invoke: {
          src: "openRequest",
          input: ({ context: { orderId, reason } }) => ({ orderId, reason }),
          onDone: [
            // Another call has asked since the order was found.
            {
              guard: ({ event }) => event.output !== "none",
              target: "found",
              actions: assign({ standing: ({ event }) => event.output }),
            },
            { guard: ({ context }) => ruleFor(context) === "refund", target: "paying" },
            { target: "awaitingApproval" },
          ],
          onError: "unavailable",
        },
      },
      // The request and its time limit are on the parent, so the end of the call changes neither.
      awaitingApproval: {
        meta: { approval: { title: "Refund {cents:money} for order {orderId}", show: SHOWN } },
        after: { [ANSWER_MS]: "expiring" },
        on: {
          "operator.approved": {
            target: "paying",
            actions: assign({ approvedBy: ({ event }) => event.operator }),
          },
          "operator.denied": {
            target: "denying",
            actions: assign({ denial: ({ event }) => ({ by: event.operator, note: event.note }) }),
          },
        },
        initial: "onHold",
        states: {
          onHold: {
            meta: {
              say: "A refund of {cents:money} needs approval. Please hold while I wait for an answer.",
            },
            after: { [HOLD_MS]: "afterCall" },
            // The end of the hold would cut a transfer off.
            on: { "call.ended": "afterCall", "call.ask_for_person": {} },
          },
          afterCall: {
            entry: hangUp(),
            meta: {
              say: "There is no answer yet. Your request stays open for three days, and you can ring again to hear where it stands. Goodbye.",
            },
          },
        },
      },
      // A decision that cannot be carried out parks the run for a person.
      paying: {
        meta: { parksOnError: true },
        invoke: {
          src: "payOut",
          input: ({ context: { orderId, cents, approvedBy } }) => ({ orderId, cents, approvedBy }),
          onDone: "paid",
        },
      },
      denying: {
        meta: { parksOnError: true },
        invoke: {
          src: "closeRequest",
          input: ({ context }) => ({ orderId: context.orderId, status: "denied" }),
          onDone: "denied",
        },
      },
      expiring: {
        meta: { parksOnError: true },
        invoke: {
          src: "closeRequest",
          input: ({ context }) => ({ orderId: context.orderId, status: "expired" }),
          onDone: "timedOut",
        },
      },
      denied: {
        entry: hangUp(),
        meta: {
          say: "I am sorry, your refund was declined. Goodbye.",
          approval: {
            title: "Refund {cents:money} for order {orderId}, although it was denied",
            show: [...SHOWN, "denial"],
          },
        },
        after: { [RECONSIDER_MS]: "deniedForGood" },
        on: {
          "operator.approved": {
            target: "paying",
            actions: assign({ approvedBy: ({ event }) => event.operator }),
          },
        },
      },
      connecting: {
        entry: desk ? transferTo("person") : [],
        meta: {
          say: "A refund of {cents:money} needs a person, so I will try to put you through.",
          unused: !desk,
        },
        on: {
          "call.transfer.answered": "handedOver",
          "call.transfer.busy": "nobodyReached",
          "call.transfer.no_answer": "nobodyReached",
          "call.transfer.failed": "nobodyReached",
        },
      },
      handedOver: { type: "final", meta: { unused: !desk } },
      deniedForGood: { type: "final" },
      paid: ending("I have refunded {cents:money} for the {item}."),
      timedOut: ending("Your request ran out of time with no answer, and nothing was refunded."),
      nobodyReached: ending(
        "Only a person can refund {cents:money}, and I cannot reach one. Nothing has been refunded or requested. Please contact the shop.",
      ),
      alreadyOpen: ending("Your request for a refund of {cents:money} is still open, and has not been paid."),
      alreadyPaid: ending("{cents:money} for the {item} has been refunded already."),
      alreadyDenied: ending("I am sorry, your request for a refund for the {item} was declined."),
      lockedOut: ending("There have been too many wrong tries. Please try again later."),
      unavailable: ending("Sorry, I cannot take your request right now. Please try again later."),
    },
  },
});

function ending(words: string): { type: "final"; meta: { say: string } } {
  return { type: "final", meta: { say: `${words} Goodbye.` } };
}
