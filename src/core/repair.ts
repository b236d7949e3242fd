import { CHANGE_LANGUAGE } from "./language-change.ts";
import type { Phrases } from "./phrases.ts";

interface Repair {
  description: string;
  phrases: keyof Phrases;
  key?: string;
}

/** What a caller can ask for in every flow. A machine that names one in `on` replaces its default. */
export const REPAIRS = {
  "call.repeat": {
    description: "The caller wants to hear the last thing again. It is then repeated for you",
    phrases: "repeat",
    key: "*",
  },
  "call.start_over": {
    description: "The caller wants to start again from the beginning",
    phrases: "startOver",
  },
  "call.cancel": {
    description: "The caller wants to give up what they called for, and no other action fits",
    phrases: "cancel",
  },
  "call.ask_for_person": {
    description: "The caller wants to speak to a person",
    phrases: "person",
    key: "0",
  },
} as const satisfies Record<string, Repair>;

export type RepairName = keyof typeof REPAIRS;

export function isRepair(name: string): name is RepairName {
  return Object.hasOwn(REPAIRS, name);
}

/** A repair, or a change of language. */
export function isBuiltIn(name: string): boolean {
  return isRepair(name) || name === CHANGE_LANGUAGE;
}

/** The target that `call.ask_for_person` rings by default. */
export const PERSON = "person";

export const MAX_RESTARTS = 2;
