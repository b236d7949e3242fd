import type { CallServices } from "../call/call.ts";
import type { Settings } from "./settings.ts";

/** What every call is given, with what the settings add to it. */
export function callServices(basics: CallServices, { prices, recordCalls }: Settings): CallServices {
  return { ...basics, prices, records: (flow) => recordCalls === "all" || recordCalls.includes(flow) };
}
