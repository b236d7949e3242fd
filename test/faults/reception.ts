import { defineFlow, transferTo } from "ringfence";

export const DESK = "+12025550199";
export const RING_MS = 15_000;

const failure = (words) => ({ meta: { say: words }, on: { CONNECT: "connecting", FINISH: "done" } });

export const reception = defineFlow({
  name: "reception",
  targets: { desk: { to: DESK, ringMs: RING_MS } },
  actions: { CONNECT: { key: "1" }, FINISH: { key: "9" } },
  machine: {
    initial: "open",
    states: {
      open: { on: { CONNECT: "connecting" } },
      connecting: {
        entry: transferTo("desk"),
        meta: { say: "Putting you through now." },
        on: {
          "call.transfer.answered": "bridged",
          "call.transfer.busy": "busy",
          "call.transfer.no_answer": "no_answer",
          "call.transfer.failed": "failed",
          "call.transfer.caller_gone": "gone",
        },
      },
      busy: failure("The desk is busy."),
      no_answer: failure("Nobody picked up."),
      failed: failure("That did not work."),
      bridged: { type: "final" },
      gone: { type: "final" },
      done: { type: "final", meta: { say: "Goodbye." } },
    },
  },
});

/** Plays the words before a transfer, and gives the phone that then rings. */
export async function ringing(it, call) {
  await call.playUntil(() => call.activity === "connecting");
  return it.carrier.ringing();
}
