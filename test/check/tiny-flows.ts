import { defineFlow, effect } from "ringfence";
import { checkFlow } from "../../src/check/check.ts";

export const write = effect(() => null);
export const asks = (on, meta = {}) => ({ meta: { prompt: "Well?", ...meta }, on });
export const terms = (target, action = "YES") => ({
  meta: { say: "Do you agree?", mustHear: true },
  on: { [action]: target },
});
export const invoking = (src, more = {}) => ({ invoke: { src, onDone: "done", onError: "done", ...more } });

/** It begins in its first state. */
export const flowOf = (states, more = {}) =>
  defineFlow({
    name: "tiny",
    actions: { GO: {} },
    ...more,
    machine: { initial: Object.keys(states)[0], states: { ...states, done: { type: "final" } } },
  });

export const kindsIn = async (flow, options) =>
  (await checkFlow(flow, options)).findings.map(({ kind }) => kind);
