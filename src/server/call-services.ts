import type { CallServices } from "../call/call.ts";
import type { Settings } from "./settings.ts";

/** What every call is given, with what the settings add to it. */
export function callServices(basics: CallServices, settings: Settings): CallServices {
  const { prices, recordCalls, callLimits: limits, overflowNumber: overflow } = settings;
  return {
    ...basics,
    prices,
    limits,
    overflow,
    records: (flow) => recordCalls === "all" || recordCalls.includes(flow),
  };
}
