import { effect } from "ringfence";
import { readDefinition } from "../../src/data/index.ts";

export const HOUR_MS = 3_600_000;

/** A survey whose first answer, "No", skips the second question. */
export const poll = (last = "Milk or sugar?", more = {}) => ({
  name: "poll",
  verbatim: true,
  questions: [
    { text: "Do you drink tea?", choices: ["Yes", "No"] },
    { text: "Why tea?", open: true },
    { text: last, choices: ["First", "Second"] },
  ],
  rules: ["Q1 = C2 => SKIP TO Q3"],
  ...more,
});

/** Sends `word` once an operator has approved, or else after an hour. Both outlive the call. */
export const errand = (word, src = "send") => ({
  name: "errand",
  actions: { ASK: { key: "1" } },
  machine: {
    initial: "asking",
    states: {
      asking: { meta: { say: "Shall we?" }, on: { ASK: "waiting" } },
      waiting: {
        meta: { say: "Please hold.", approval: { title: "Send it" } },
        after: { [HOUR_MS]: "sending" },
        on: { "operator.approved": "sending", "operator.denied": "over" },
      },
      sending: { invoke: { src, input: { word: `"${word}"` }, onDone: "over", onError: "over" } },
      over: { type: "final" },
    },
  },
});

export function registry(...names) {
  const sent = [];
  const send = effect(({ word }) => sent.push(word) && null, { outcomes: { sent: null } });
  return { sent, effects: Object.fromEntries(["send", ...names].map((name) => [name, send])) };
}

/** Nothing leads to `lost`. */
export const unsound = (name = "poll") => ({
  name,
  actions: { GO: { key: "1" } },
  machine: {
    initial: "asking",
    states: { asking: { on: { GO: "over" } }, lost: { on: { GO: "over" } }, over: { type: "final" } },
  },
});

export const definitionOf = (document) => readDefinition(JSON.stringify(document), "flow.json");

/** What `serve` makes of a file, or with a string, of a name. */
export const listing = (document, given = {}) => [
  typeof document === "string"
    ? { name: document, registry: given }
    : { name: document.name, definition: definitionOf(document), registry: given },
];
