import type { Queryable } from "../core/definition.ts";
import type { Spend } from "../core/text-model.ts";

export interface UsageRow {
  id: string;
  runId: string;
  seq: number;
  at: number;
  state: string;
  kind: "response" | "transcription" | "agent";
  model: string;
  inputTokens: number;
  cachedTokens: number;
  outputTokens: number;
  micros: number | null;
}

/** Safe to repeat. */
export async function addUsage(db: Queryable, row: UsageRow): Promise<void> {
  const { id, runId, seq, at, state, kind, model, inputTokens, cachedTokens, outputTokens, micros } = row;
  const time = new Date(at).toISOString();
  await db.query(
    `insert into ringfence_usage
       (id, run_id, seq, at, state, kind, model, input_tokens, cached_tokens, output_tokens, micros)
     values ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11) on conflict do nothing`,
    [id, runId, seq, time, state, kind, model, inputTokens, cachedTokens, outputTokens, micros],
  );
}

export function usageBetween(
  db: Queryable,
  runId: string,
  firstId: string,
  lastId: string,
): Promise<Spend[]> {
  return db.query(
    `select input_tokens as "inputTokens", cached_tokens as "cachedTokens", output_tokens as "outputTokens", micros
     from ringfence_usage where run_id = $1 and id between $2 and $3`,
    [runId, firstId, lastId],
  );
}

/** What a run's agents have cost, and its voice models before step `seq`. */
export async function microsBesides(db: Queryable, runId: string, seq: number): Promise<number> {
  const [total] = await db.query<{ micros: number }>(
    `select coalesce(sum(micros), 0)::bigint as micros from ringfence_usage
     where run_id = $1 and (kind = 'agent' or seq < $2)`,
    [runId, seq],
  );
  return total?.micros ?? 0;
}
