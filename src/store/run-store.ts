import type { JournalEntry } from "../core/entry.ts";
import type { CallDetails, RefusalReason } from "../core/input.ts";
import type { JsonObject } from "../core/json.ts";
import type { RunStatus, Snapshot } from "../core/snapshot.ts";
import { type Connection, type Database, type Param, prepared } from "./database.ts";
import { readable } from "./readable-json.ts";

export type { JournalEntry };

const RECENT_CALLS = 10;

/** Its messages are the ids of runs that a node other than their holder has changed. */
export const RUNS_CHANNEL = "ringfence_runs";
/** A caller is waiting on most of these statements, and another node may be waiting on their locks. */
const STEP_MS = 5_000;

/** What else a write does. */
export interface Alongside {
  /** More for the same transaction. */
  also?: ((tx: Connection) => Promise<void>) | undefined;
  /** The node that has the call from now on. */
  holder?: string | undefined;
  flowVersion?: number;
  notify?: boolean;
}

export interface RunSummary {
  id: string;
  flow: string;
  flowVersion: number;
  status: RunStatus;
  state: string;
  call: CallDetails | null;
  forkedFrom: string | null;
  startedAt: Date;
  updatedAt: Date;
}

export interface StoredRun extends RunSummary {
  seq: number;
  snapshot: Snapshot;
  /** The node that has the call's stream, or follows a run that has no call. */
  holder: string | null;
}

export const SUMMARY = `id, flow, flow_version as "flowVersion", status, state,
  case when carrier is not null then
    json_build_object('carrier', carrier, 'callId', call_id, 'from', call_from, 'to', call_to) end as call,
  forked_from as "forkedFrom", started_at as "startedAt", updated_at as "updatedAt"`;

const ENTRY = `$1::uuid, $2::integer, $3::text, $4::timestamptz, $5::text, $6::text, $7::text, $8::json,
  $9::text, $10::text, $11::text, $12::text, $13::json, $14::json, $15::text, $16::text`;

const INSERT_ENTRY = `insert into ringfence_journal values (${ENTRY})`;
const UPDATE_RUN = `update ringfence_runs set seq = $2, updated_at = $4, state = $12, status = $17, snapshot = $18,
    busy = $19, approval_since = $20, identities = $21, flow_version = coalesce($24, flow_version),
    holder = case when $22 then coalesce($23, holder) end
  where id = $1`;

const APPEND = prepared(
  `with entry as (${INSERT_ENTRY} on conflict do nothing returning seq) ${UPDATE_RUN} and exists (select from entry)`,
);
const APPEND_AND_NOTIFY = prepared(`${APPEND} returning pg_notify('${RUNS_CHANNEL}', id::text)`);
/** Quicker, but a conflict is an error, which the server logs. The insert still runs first, so locks keep their order. */
const APPEND_OR_FAIL = prepared(`with run as (${UPDATE_RUN}) ${INSERT_ENTRY}`);
const UNIQUE_VIOLATION = "23505";

/** Postgres refuses NUL in a text column. The exact input is kept in the json column beside it. */
export function storable(text: string): string {
  return text.replaceAll("\0", "\ufffd").toWellFormed();
}

function entryParams(runId: string, entry: JournalEntry, snapshot: Snapshot): Param[] {
  const { input, verdict } = entry;
  return [
    runId,
    entry.seq,
    storable(input.id),
    new Date(input.at),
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
    entry.hash ?? null,
    entry.node ?? null,
    snapshot.status,
    JSON.stringify(snapshot),
    snapshot.caller === "present" || Object.keys(snapshot.effects).length > 0,
    snapshot.approval ? new Date(snapshot.approval.since).toISOString() : null,
    (snapshot.identities ?? []).map(storable),
  ];
}

/** Runs and their journals. An entry, its snapshot and its jobs commit together. */
export class RunStore {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db.reserved(STEP_MS);
  }

  /** False when the call has a run already. */
  create(
    run: Pick<RunSummary, "id" | "flow" | "flowVersion" | "call">,
    first: JournalEntry,
    snapshot: Snapshot,
    { also, holder }: Alongside = {},
  ): Promise<boolean> {
    const { carrier, callId, from, to } = run.call ?? {};
    const call = [carrier, callId, from, to].map((text) => (text === undefined ? null : storable(text)));
    return this.#write(
      `with run as (
         insert into ringfence_runs
         values ($1, $23, $24, $17, $12, $2, $18, $25, $26, $27, $28, $4, $4, $22, $19, $20, $21)
         on conflict do nothing returning id
       )
       insert into ringfence_journal select ${ENTRY} from run`,
      [...entryParams(run.id, first, snapshot), holder ?? null, run.flow, run.flowVersion, ...call],
      also,
    );
  }

  /** False when the sequence number or the input's id is taken. */
  append(runId: string, entry: JournalEntry, snapshot: Snapshot, more: Alongside = {}): Promise<boolean> {
    const { caller, status, graceEndsAt } = snapshot;
    const held = caller === "none" ? status === "active" : caller === "present" && graceEndsAt === undefined;
    const params = [
      ...entryParams(runId, entry, snapshot),
      held,
      more.holder ?? null,
      more.flowVersion ?? null,
    ];
    if (more.notify || more.also || entry.input.source !== "model")
      return this.#write(more.notify ? APPEND_AND_NOTIFY : APPEND, params, more.also);
    // A caller is waiting on a model's step, and it seldom meets another.
    return this.#db
      .change(APPEND_OR_FAIL, params)
      .then(Boolean, (error: unknown) =>
        Object(error).code === UNIQUE_VIOLATION ? false : Promise.reject(error),
      );
  }

  load(id: string): Promise<StoredRun | undefined> {
    return this.#one("id = $1", [id]);
  }

  ofCall(carrier: string, callId: string): Promise<StoredRun | undefined> {
    return this.#one("carrier = $1 and call_id = $2", [carrier, storable(callId)]);
  }

  /** Those with a step since `since`, the latest to begin first. */
  recentCallsOf(flow: string, identity: string, exceptId: string, since: number): Promise<StoredRun[]> {
    return this.#all(
      `flow = $1 and identities @> array[$2] and id <> $3 and forked_from is null and updated_at >= $4
       order by started_at desc, id desc limit ${RECENT_CALLS}`,
      [flow, storable(identity), exceptId, new Date(since).toISOString()],
    );
  }

  /** For a run with no call. False if `from` no longer has it. */
  async handOver(id: string, from: string | null, to: string | null): Promise<boolean> {
    const rows = await this.#db.query(
      `update ringfence_runs set holder = case when status = 'active' then $3 end
       where id = $1 and holder is not distinct from $2 returning id`,
      [id, from, to],
    );
    return rows.length > 0;
  }

  /** The newest that is active or parked and began with this input, of the runs that are no child or fork. */
  unfinished(flow: string, input: JsonObject): Promise<StoredRun | undefined> {
    return this.#one(
      `flow = $1 and status in ('active', 'parked') and carrier is null and forked_from is null and parent_id is null
         and (${readable("snapshot")} #> '{opening,input}')::jsonb = ${readable("$2::json")}::jsonb
       order by started_at desc, id desc limit 1`,
      [flow, JSON.stringify(input)],
    );
  }

  /** The live calls that none of these nodes has. */
  heldOutside(nodes: string[], flow: string, versions: number[]): Promise<{ id: string; holder: string }[]> {
    return this.#db.query(
      `select id, holder from ringfence_runs
       where holder is not null and holder <> all($1) and flow = $2 and flow_version = any($3)`,
      [nodes, flow, versions],
    );
  }

  journal(runId: string, afterSeq = 0): Promise<JournalEntry[]> {
    return this.#entries("seq > $2", [runId, afterSeq]);
  }

  async entryOf(runId: string, inputId: string): Promise<JournalEntry | undefined> {
    return (await this.#entries("input_id = $2", [runId, storable(inputId)]))[0];
  }

  async #one(condition: string, params: unknown[]): Promise<StoredRun | undefined> {
    return (await this.#all(condition, params))[0];
  }

  #all(condition: string, params: unknown[]): Promise<StoredRun[]> {
    return this.#db.query(
      `select ${SUMMARY}, seq, snapshot, holder from ringfence_runs where ${condition}`,
      params,
    );
  }

  /** With nothing else to write it is one statement, and so one round trip. */
  #write(sql: string, params: Param[], also: Alongside["also"]): Promise<boolean> {
    if (!also) return this.#db.change(sql, params).then(Boolean);
    return this.#db.ownTransaction(async (tx) => {
      const written = (await tx.change(sql, params)) > 0;
      if (written) await also(tx);
      return written;
    }, STEP_MS);
  }

  async #entries(condition: string, params: unknown[]): Promise<JournalEntry[]> {
    type Row = Omit<JournalEntry, "verdict"> & { verdict: RefusalReason | "accepted"; hint: string };
    const rows = await this.#db.query<Row>(
      `select seq, input, verdict, hint, state_before as "stateBefore", state_after as "stateAfter", entered, commands,
         state_hash as hash, node
       from ringfence_journal where run_id = $1 and ${condition} order by seq`,
      params,
    );
    return rows.map(({ verdict, hint, hash, node, ...entry }) => ({
      ...entry,
      ...(hash && { hash }),
      ...(node && { node }),
      verdict: verdict === "accepted" ? { accepted: true } : { accepted: false, reason: verdict, hint },
    }));
  }
}
