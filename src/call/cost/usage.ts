/** What is priced apart. All but `minutes` are tokens, and no token is in two of them. */
export const UNITS = [
  "textIn",
  "textCached",
  "textOut",
  "audioIn",
  "audioCached",
  "audioOut",
  "minutes",
] as const;

export type Amounts = Partial<Record<(typeof UNITS)[number], number>>;

/** What a provider reports of one piece of a model's work. */
export interface Usage {
  kind: "response" | "transcription";
  model: string;
  /** Cached ones included. */
  inputTokens: number;
  cachedTokens: number;
  outputTokens: number;
  /** Missing when the report does not say enough to price it. */
  amounts: Amounts | undefined;
}

/** To be called as a piece of work begins. What it gives is to be called with that work's usage. */
export type Meter = () => (usage: Usage) => void;

/** By model: US dollars for a million tokens, or for a minute. */
export type Prices = ReadonlyMap<string, Amounts>;

/** In millionths of a dollar. Null if any part has no price. */
export function priceOf({ model, amounts }: Pick<Usage, "model" | "amounts">, prices: Prices): number | null {
  const rates = prices.get(model);
  if (!rates || !amounts) return null;
  let micros = 0;
  for (const unit of UNITS) {
    const [amount, rate] = [amounts[unit], rates[unit]];
    if (!amount) continue;
    if (rate === undefined) return null;
    micros += amount * rate * (unit === "minutes" ? 1e6 : 1);
  }
  return Math.round(micros);
}
