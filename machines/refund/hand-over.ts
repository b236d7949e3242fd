import { agent } from "ringfence/agents";
import { z } from "zod";

/** It is told nothing that says who the caller is: no order number, ZIP code, customer id or phone number. */
export const writeHandOver = agent({
  instructions:
    "A shop's phone line is handing a refund request to the person who decides it. Sum the request up for them in one or two plain sentences. Use only the facts given, and do not advise a decision.",
  input: z.object({
    item: z.string(),
    amount: z.string(),
    reason: z.string(),
    earlierRequestExpired: z.boolean(),
    wrongTriesAtVerifying: z.int(),
  }),
  output: z.object({ summary: z.string().trim().min(1).max(400) }),
  outcomes: { written: { summary: "The caller says that the kettle came damaged." } },
  // A summary changes the request under whoever is reading it, so it is worth having only if it comes soon.
  timeoutMs: 20_000,
  tries: 2,
  retry: { attempts: 2 },
});
