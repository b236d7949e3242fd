import { defineFlow } from "ringfence";
import { and, not, stateIn } from "xstate";

const isRich = () => true;

export const MARKUP = '<b>"x"</b> & %%{a}; **b** $$c$$ [[fork]] [d](e) direction LR';

/** Each kind of state and transition, with names that Mermaid or XML would take for their own. */
export const odd = defineFlow({
  name: "odd",
  context: { tries: 0 },
  actions: { GO: {}, BACK: {}, AGAIN: {}, STOP: {} },
  machine: {
    initial: "work",
    on: { STOP: ".end" },
    states: {
      work: {
        type: "parallel",
        on: { BACK: "pause", AGAIN: { target: "work", reenter: true } },
        onDone: "end",
        states: {
          left: {
            initial: "state",
            states: {
              state: { on: { GO: { target: "note", guard: and([isRich, not(stateIn("#odd.pause"))]) } } },
              note: { type: "final" },
              last: { type: "history", target: "state" },
            },
          },
          right: {
            initial: "a-b",
            states: {
              "a-b": { after: { 1500: "a_b", 120000: MARKUP }, on: { AGAIN: "#odd.work.right" } },
              a_b: { on: { GO: [{ target: "a-b", guard: ({ context }) => context.tries < 2 }, MARKUP] } },
              [MARKUP]: { type: "final" },
            },
          },
        },
      },
      pause: {
        on: { BACK: "work.left.last", GO: { target: ["work.left.note", "work.right.a_b"] }, STOP: {} },
      },
      end: { type: "final" },
    },
  },
});

export default odd;
