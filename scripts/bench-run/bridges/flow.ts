import { defineFlow, digits } from "../../../src/index.ts";
import { INSTRUCTIONS, PERSONA } from "./contract.ts";

/** Each action changes the state, and so the model's instructions. */
export default defineFlow({
  name: "bench",
  persona: PERSONA,
  limits: { callMs: 2 * 3_600_000 },
  context: {},
  actions: {
    NEXT: { description: "The caller wants the other subject" },
    ASK_FOR_CODE: { description: "The caller has a code to give" },
    ENTER: { description: "The caller gave their code", params: { code: digits(4) } },
  },
  machine: {
    initial: "first",
    states: {
      first: { meta: { instructions: INSTRUCTIONS.first }, on: { NEXT: "second" } },
      second: { meta: { instructions: INSTRUCTIONS.second }, on: { NEXT: "first", ASK_FOR_CODE: "code" } },
      code: { meta: { say: "Please key in your four-digit code." }, on: { ENTER: "first" } },
    },
  },
});
