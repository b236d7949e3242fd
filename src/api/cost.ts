/** What a model's work came to. */
export interface Cost {
  /** The model's responses, and the transcriptions of the caller's turns. */
  responses: number;
  /** Cached ones included. */
  inputTokens: number;
  cachedTokens: number;
  outputTokens: number;
  /** US dollars, at the prices that were set at the time. It leaves out the `unpriced`. */
  dollars: number;
  /** How many of the responses were of a model with no price. */
  unpriced: number;
}
