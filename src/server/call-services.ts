import type { CallServices } from "../call/call.ts";
import type { Settings } from "./settings.ts";

/** What every call is given, with what the settings add to it. */
export function callServices(basics: CallServices, _settings: Settings): CallServices {
  return basics;
}
