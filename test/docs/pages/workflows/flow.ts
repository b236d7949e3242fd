import { defineFlow, text } from "ringfence";
import { agent } from "ringfence/agents";
import { assign } from "xstate";
import { z } from "zod";

const summarise = agent({
  instructions: "Do your part.",
  input: z.object({ complaint: z.string() }),
  output: z.object({ summary: z.string() }),
  outcomes: { written: { summary: "The kettle leaks." } },
});

// EXAMPLE
