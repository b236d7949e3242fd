/** Where agents find their model when they name none, and what each model costs. */
export interface ModelSettings {
  model?: string | undefined;
  baseUrl?: string | undefined;
  apiKey?: string | undefined;
  /** By model: US dollars for a million tokens of each kind. */
  prices: ReadonlyMap<string, { textIn?: number; textCached?: number; textOut?: number }>;
}

/** What a text model's work has used. It is JSON, so a machine can keep a budget. */
export type Spend = {
  /** Cached ones included. */
  inputTokens: number;
  cachedTokens: number;
  outputTokens: number;
  /** In millionths of a dollar. Null if any part has no price. */
  micros: number | null;
};

/** What the runtime gives an effect that asks a model. */
export interface ModelAccount {
  settings: ModelSettings;
  /** Books one answer to the invoking state and step. Never rejects. */
  book(model: string, spend: Spend): Promise<void>;
  /** The answers that this invocation's earlier attempts have booked. */
  booked(): Promise<Spend[]>;
}
