import { assign } from "xstate";
import { z } from "zod";
import { defineFlow, effect, text } from "../../src/index.ts";

export const shout = (run: (input: { word: string }) => Promise<string> | string) =>
  defineFlow({
    name: "shout",
    calls: false,
    inputs: { word: text() },
    context: ({ input }) => ({ word: input.word.trim(), loud: "" }),
    output: { schema: z.object({ loud: z.string().min(1) }), from: ({ loud }) => ({ loud }) },
    actions: { SKIP: {} },
    effects: { raise: effect(run, { readOnly: true, outcomes: { raised: "HELLO" } }) },
    machine: {
      initial: "raising",
      states: {
        raising: {
          invoke: {
            src: "raise",
            input: ({ context }) => ({ word: context.word }),
            onDone: { target: "resting", actions: assign({ loud: ({ event }) => event.output }) },
            onError: "failed",
          },
        },
        resting: { after: { 1000: "done" }, on: { SKIP: "done" } },
        done: { type: "final" },
        failed: { type: "final", meta: { fails: "Nobody could shout {word}." } },
      },
    },
  });
