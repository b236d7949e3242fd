import type { Command } from "../core/advance.ts";
import type { Queryable } from "../core/definition.ts";
import type { CallDetails, Input, RefusalReason, Verdict } from "../core/input.ts";
import type { RunStatus, Snapshot } from "../core/snapshot.ts";

export interface JournalEntry {
  seq: number;
  input: Input;
  verdict: Verdict;
  stateBefore: string | null;
  stateAfter: string;
  entered: string[];
  commands: Command[];
}

export interface RunSummary {
  id: string;
  flow: string;
  flowVersion: number;
  status: RunStatus;
  state: string;
  call: CallDetails | null;
  startedAt: Date;
  updatedAt: Date;
}

export interface StoredRun extends RunSummary {
  seq: number;
  snapshot: Snapshot;
}

const SUMMARY = `id, flow, flow_version as "flowVersion", status, state,
  case when carrier is not null then
    json_build_object('carrier', carrier, 'callId', call_id, 'from', call_from, 'to', call_to) end as call,
  started_at as "startedAt", updated_at as "updatedAt"`;

const ENTRY = `$1::uuid, $2::integer, $3::text, $4::timestamptz, $5::text, $6::text, $7::text, $8::json,
  $9::text, $10::text, $11::text, $12::text, $13::json, $14::json`;

/** Postgres refuses NUL in a text column. The exact input is kept in the json column beside it. */
function storable(text: string): string {
  return text.replaceAll("\0", "\ufffd").toWellFormed();
}

function entryParams(runId: string, entry: JournalEntry, snapshot: Snapshot): unknown[] {
  const { input, verdict } = entry;
  return [
    runId,
    entry.seq,
    storable(input.id),
    new Date(input.at).toISOString(),
    input.source,
    storable(input.reason),
    storable(input.correlationId),
    JSON.stringify(input),
    verdict.accepted ? "accepted" : verdict.reason,
    verdict.accepted ? null : storable(verdict.hint),
    entry.stateBefore,
    entry.stateAfter,
    JSON.stringify(entry.entered),
    JSON.stringify(entry.commands),
    snapshot.status,
    JSON.stringify(snapshot),
  ];
}

/** Runs and their journals. Each write is one statement, so an entry and its snapshot commit together. */
export class RunStore {
  readonly #db: Queryable;

  constructor(db: Queryable) {
    this.#db = db;
  }

  /** False when the call has a run already. */
  async create(
    run: Pick<RunSummary, "id" | "flow" | "flowVersion" | "call">,
    first: JournalEntry,
    snapshot: Snapshot,
  ): Promise<boolean> {
    const { carrier, callId, from, to } = run.call ?? {};
    const call = [carrier, callId, from, to].map((text) => (text === undefined ? null : storable(text)));
    const rows = await this.#db.query(
      `with run as (
         insert into ringfence_runs values ($1, $17, $18, $15, $12, $2, $16, $19, $20, $21, $22, $4, $4)
         on conflict do nothing returning id
       )
       insert into ringfence_journal select ${ENTRY} from run returning seq`,
      [...entryParams(run.id, first, snapshot), run.flow, run.flowVersion, ...call],
    );
    return rows.length > 0;
  }

  /** False when the sequence number or the input's id is taken. */
  async append(runId: string, entry: JournalEntry, snapshot: Snapshot): Promise<boolean> {
    const rows = await this.#db.query(
      `with entry as (insert into ringfence_journal values (${ENTRY}) on conflict do nothing returning seq)
       update ringfence_runs set seq = $2, updated_at = $4, state = $12, status = $15, snapshot = $16
       where id = $1 and exists (select from entry) returning seq`,
      entryParams(runId, entry, snapshot),
    );
    return rows.length > 0;
  }

  async load(id: string): Promise<StoredRun | undefined> {
    const sql = `select ${SUMMARY}, seq, snapshot from ringfence_runs where id = $1`;
    return (await this.#db.query<StoredRun>(sql, [id]))[0];
  }

  /** Newest first. `before` is the id of the last run on the previous page. */
  list(limit: number, before?: string): Promise<RunSummary[]> {
    const page = before
      ? "where (started_at, id) < (select started_at, id from ringfence_runs where id = $2)"
      : "";
    return this.#db.query<RunSummary>(
      `select ${SUMMARY} from ringfence_runs ${page} order by started_at desc, id desc limit $1`,
      before ? [limit, before] : [limit],
    );
  }

  journal(runId: string, afterSeq = 0): Promise<JournalEntry[]> {
    return this.#entries("seq > $2", [runId, afterSeq]);
  }

  async entryOf(runId: string, inputId: string): Promise<JournalEntry | undefined> {
    return (await this.#entries("input_id = $2", [runId, storable(inputId)]))[0];
  }

  async #entries(condition: string, params: unknown[]): Promise<JournalEntry[]> {
    type Row = Omit<JournalEntry, "verdict"> & { verdict: RefusalReason | "accepted"; hint: string };
    const rows = await this.#db.query<Row>(
      `select seq, input, verdict, hint, state_before as "stateBefore", state_after as "stateAfter", entered, commands
       from ringfence_journal where run_id = $1 and ${condition} order by seq`,
      params,
    );
    return rows.map(({ verdict, hint, ...entry }) => ({
      ...entry,
      verdict: verdict === "accepted" ? { accepted: true } : { accepted: false, reason: verdict, hint },
    }));
  }
}
