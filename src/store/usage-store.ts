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

/** Safe to repeat. Rows of a run that has been erased are left out. */
export async function addUsages(db: Queryable, rows: readonly UsageRow[]): Promise<void> {
  await db.query(
    `insert into ringfence_usage
       (id, run_id, seq, at, state, kind, model, input_tokens, cached_tokens, output_tokens, micros)
     select id, "runId", seq, to_timestamp(at / 1000), state, kind, model, "inputTokens", "cachedTokens", "outputTokens", micros
     from json_to_recordset($1::text::json) as given (id uuid, "runId" uuid, seq integer, at float8, state text, kind text,
       model text, "inputTokens" integer, "cachedTokens" integer, "outputTokens" integer, micros bigint)
     where exists (select from ringfence_runs as run where run.id = "runId" for key share)
     on conflict do nothing`,
    [JSON.stringify(rows)],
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
