/** What the current state can take: any mix of these, or none. */
export interface Expected {
  /** Digit strings of these lengths. */
  digitCounts: readonly number[];
  /** Short phrases, such as "yes" or "recent transactions". */
  phrases: readonly string[];
  /** Whether free wording is wanted, such as an amount of money. */
  open: boolean;
}

export interface Recognition {
  /** What the caller said. A digit string is spaced, as "6 7 8 9"; noise and silence are "". */
  text: string;
  /** When false, do not act on the text: ask again. */
  sure: boolean;
}

export interface RecognitionRequest {
  mulaw: Uint8Array;
  expected: Expected;
}
