import { defineFlow, hangUp, text, transferTo } from "ringfence";

export const MESSAGE = "Please ring us, Acme.";
export const INPUT = { input: { name: "Acme" } };

/** What the flow does with whoever picks up, until it is told that this is a voicemail. */
export const OPENINGS = {
  asks: { meta: { say: "Hello {name}, can you come?" }, on: { YES: "confirmed" } },
  "only announces": { meta: { say: "Hello {name}, it is today." }, on: { "call.spoken": "confirmed" } },
  "hangs up": { meta: { say: "Hello {name}, it is today." }, entry: hangUp() },
  transfers: { meta: { say: "Hello {name}, here is the desk." }, entry: transferTo("desk") },
};

export const reminder = (opening = OPENINGS.asks) =>
  defineFlow({
    name: "reminder",
    inputs: { name: text() },
    targets: { desk: "+12025550199" },
    context: ({ call, input }) => ({ ...call, name: input.name ?? "" }),
    actions: { YES: { key: "1" } },
    machine: {
      initial: "opening",
      on: { "call.voicemail": ".message" },
      states: {
        opening,
        confirmed: { type: "final", meta: { say: "Goodbye." } },
        message: { type: "final", meta: { say: "Please ring us, {name}." } },
      },
    },
  });

export async function pickedUp(it, body = INPUT) {
  const { leg, runId } = await it.place(body);
  return { leg, runId, call: it.follow(await leg.answer()) };
}
