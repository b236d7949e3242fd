import type { Cost } from "../api/cost.ts";
import type { Queryable } from "../core/definition.ts";

/** Like a `Cost`, in whole millionths of a dollar, which add up exactly. */
export interface Usage extends Omit<Cost, "dollars"> {
  micros: number;
}

/** The columns of a `Usage`, over a group of rows of ringfence_usage. */
export const USAGE = `count(*) as responses, sum(input_tokens) as "inputTokens",
  sum(cached_tokens) as "cachedTokens", sum(output_tokens) as "outputTokens",
  coalesce(sum(micros), 0)::bigint as micros, count(*) filter (where micros is null) as unpriced`;

export function usageByStep(db: Queryable, runId: string): Promise<(Usage & { seq: number })[]> {
  return db.query(`select seq, ${USAGE} from ringfence_usage where run_id = $1 group by seq`, [runId]);
}

export function costOf(rows: readonly Usage[]): Cost {
  const sum = (field: keyof Usage): number => rows.reduce((total, row) => total + row[field], 0);
  return {
    responses: sum("responses"),
    inputTokens: sum("inputTokens"),
    cachedTokens: sum("cachedTokens"),
    outputTokens: sum("outputTokens"),
    dollars: sum("micros") / 1_000_000,
    unpriced: sum("unpriced"),
  };
}
