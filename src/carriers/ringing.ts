import { mayHaveActed } from "./requests.ts";

/** Both carriers take a ring time in whole seconds, from 5 to 600. */
export function ringSeconds(ringMs: number): number {
  return Math.min(600, Math.max(5, Math.ceil(ringMs / 1000)));
}

/** A refused dial. Vendors quote numbers and account ids in their reasons, and this error may be logged. */
export function dialError(error: Error, reason: string, credentials: string[]): Error {
  const safe = credentials
    .reduce((text, credential) => text.replaceAll(credential, "[hidden]"), reason)
    .replace(/sips?:\S+|\+?\d(?:[ ()-]*\d){6,}/g, "[number]");
  const outcome = mayHaveActed(error)
    ? "The call may have been placed, and will be hung up if it is answered."
    : "The call was not placed.";
  return new Error(`${outcome} ${error.message} ${safe.slice(0, 400)}`.trim());
}

export const OVERFLOW_RING_SECONDS = 20;
