import { priceOf } from "../call/cost/usage.ts";
import type { ModelSettings, Spend } from "../core/text-model.ts";

/** The part of Mastra's `usage` that is priced. Reasoning is counted among the output tokens. */
export interface ReportedUsage {
  inputTokens?: number | undefined;
  cachedInputTokens?: number | undefined;
  outputTokens?: number | undefined;
}

export const NO_SPEND: Spend = { inputTokens: 0, cachedTokens: 0, outputTokens: 0, micros: 0 };

/** The most that a column of ringfence_usage holds. */
const MAX_TOKENS = 2 ** 31 - 1;

function isCount(value: number | undefined): value is number {
  return value !== undefined && Number.isInteger(value) && value >= 0 && value <= MAX_TOKENS;
}

/** A price is looked for under the model's whole name, and then under its name without the provider. */
export function ratesOf(model: string, prices: ModelSettings["prices"]): ReturnType<typeof prices.get> {
  return prices.get(model) ?? prices.get(model.slice(model.indexOf("/") + 1));
}

/** @example spendOf(result.totalUsage, model.name, settings.prices) */
export function spendOf(
  usage: ReportedUsage | undefined,
  model: string,
  prices: ModelSettings["prices"],
): Spend {
  const count = (value: number | undefined): number => (isCount(value) ? value : 0);
  const [inputTokens, outputTokens] = [count(usage?.inputTokens), count(usage?.outputTokens)];
  const cachedTokens = Math.min(count(usage?.cachedInputTokens), inputTokens);
  const tokens = { inputTokens, cachedTokens, outputTokens };
  const rates = ratesOf(model, prices);
  // No request is free of input, so a count of 0 is one that was not reported.
  if (!rates || inputTokens === 0 || !isCount(usage?.outputTokens)) return { ...tokens, micros: null };
  const amounts = { textIn: inputTokens - cachedTokens, textCached: cachedTokens, textOut: outputTokens };
  const priced = new Map([[model, { textCached: rates.textIn, ...rates }]]);
  return { ...tokens, micros: priceOf({ model, amounts }, priced) };
}

export function sumOf(spends: readonly Spend[]): Spend {
  return spends.reduce(
    (sum, it) => ({
      inputTokens: sum.inputTokens + it.inputTokens,
      cachedTokens: sum.cachedTokens + it.cachedTokens,
      outputTokens: sum.outputTokens + it.outputTokens,
      micros: sum.micros === null || it.micros === null ? null : sum.micros + it.micros,
    }),
    NO_SPEND,
  );
}
