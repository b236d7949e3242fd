import { closest, defineFlow, defineValue } from "ringfence";
import { scenario } from "ringfence/testing";
import { expect } from "vitest";
import { assign } from "xstate";

// EXAMPLE

expect(matches).toEqual(["Ana Ruiz"]);

// EXAMPLE

const flow = defineFlow({
  name: "example",
  context: { seat: "" },
  actions: { SIT: { description: "The caller chose a seat", params: { seat } } },
  machine: {
    initial: "asking",
    states: { asking: { on: { SIT: { actions: assign({ seat: ({ event }) => event.seat }) } } } },
  },
});
expect(scenario(flow).act("SIT", { seat: "12 c" }).context.seat).toBe("12C");
expect(scenario(flow).attempt("SIT", { seat: "window" })).toMatchObject({ reason: "invalid_params" });
