import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { PACKAGE_ROOT } from "../../src/host/package-files.ts";
import type { Database } from "../../src/store/database.ts";
import type { RunRecord } from "../../src/store/run-source.ts";
import { RunStore } from "../../src/store/run-store.ts";

const FIRST_START = Date.parse("2026-01-01T00:00:00Z");
const APART_MS = 60_000;
const BATCH = 2_000;

export const BUSINESS = "+15555550100";

/** What the `n`th run has, counting from 1. */
export function nth(n: number): Record<"id" | "callId" | "from" | "identity", string> & { at: Date } {
  const hex = createHash("md5").update(String(n)).digest("hex");
  return {
    id: hex.replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-"),
    callId: `CA${hex}`,
    from: `+1555${1_000_000 + n}`,
    identity: `customer-${n}`,
    at: new Date(FIRST_START + n * APART_MS),
  };
}

/** Of each 1,000 runs, about 600 are of bank, 300 of refund, 99 of clinic and 1 of survey. 1 is parked. */
const RUNS = `
insert into ringfence_runs (id, flow, flow_version, status, state, seq, snapshot, carrier, call_id, call_from,
  call_to, started_at, updated_at, holder, busy, identities)
select md5(n::text)::uuid,
  case when n % 1000 = 7 then 'survey' when n % 10 < 6 then 'bank' when n % 10 < 9 then 'refund' else 'clinic' end,
  case when n <= 100 then 2 else flow_version end,
  case when live then 'active' when parked then 'parked' when n % 7 < 2 then 'abandoned' else 'done' end,
  case when live then 'signedIn.menu' when parked then 'signedIn.transferring'
    when n % 7 < 2 then 'form.field' || n % 97 else 'done' end,
  seq, case when live then replace(snapshot::text, '"caller":"gone"', '"caller":"present"')::json else snapshot end,
  'twilio', 'CA' || md5(n::text), '+1555' || 1000000 + n, '${BUSINESS}', at, at,
  case when live then 'node' end, live, array['customer-' || n]
from generate_series($1::integer, $2::integer) as n
  join ringfence_runs as model on model.id = ($4::uuid[])[1 + n % cardinality($4::uuid[])],
  lateral (select n > $3::integer - 20 as live, n % 1000 = 501 as parked,
    to_timestamp((${FIRST_START} + n::bigint * ${APART_MS}) / 1000) as at) as made`;

const JOURNALS = `
with steps as (
  insert into ringfence_journal
  select md5(n::text)::uuid, seq, input_id, at, source, reason, correlation_id, input, verdict, hint,
    state_before, state_after, entered, commands, state_hash, node
  from generate_series($1::integer, $2::integer) as n
    join ringfence_journal on run_id = ($3::uuid[])[1 + n % cardinality($3::uuid[])]
  order by n, seq returning run_id, seq, at, source, state_after
)
insert into ringfence_usage select run_id, seq, at, state_after, 'model', 900, 600, 80, 7000
from steps where source in ('model', 'keypad')`;

async function storeModels(db: Database): Promise<string[]> {
  const store = new RunStore(db);
  const lines = readFileSync(join(PACKAGE_ROOT, "test/fixtures/format-2/bank-3.jsonl"), "utf8");
  const ids: string[] = [];
  for (const line of lines.trim().split("\n")) {
    const run = JSON.parse(line) as RunRecord;
    for (const entry of run.journal)
      await (entry.seq === 1
        ? store.create(run, entry, run.snapshot)
        : store.append(run.id, entry, run.snapshot));
    ids.push(run.id);
  }
  return ids;
}

/** Copies of two recorded calls to bank, a minute apart. The newest `journals` have their steps, and 20 are live. */
export async function fill(db: Database, runs: number, journals: number): Promise<void> {
  const models = await storeModels(db);
  for (let from = 1; from <= runs; from += BATCH) {
    const to = Math.min(from + BATCH - 1, runs);
    await db.query(RUNS, [from, to, runs, models]);
    await db.query(JOURNALS, [Math.max(from, runs - journals + 1), to, models]);
  }
  await db.query("delete from ringfence_runs where id = any($1)", [models]);
}
