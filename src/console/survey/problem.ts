import type { Id } from "./draft.ts";

export interface Problem {
  /** The id of the element that it is shown beside. */
  place: string;
  message: string;
  /** It only says that something is not filled in yet. */
  blank: boolean;
}

/** A field of the survey itself, or of the question, choice, rule or condition with that id. */
export function placeOf(field: string, id?: Id): string {
  return id === undefined ? `survey-${field}` : `survey-${id}-${field}`;
}

export const WHOLE = placeOf("whole");
