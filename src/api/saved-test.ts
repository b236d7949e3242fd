/** A run as a vitest file. */
export interface SavedTest {
  fileName: string;
  source: string;
  /** What to know before it is used, such as that it holds the caller's values. */
  notes: string[];
}
