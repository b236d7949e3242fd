import type { AnsweredBy, CallDetails } from "../core/input.ts";
import type { JsonObject } from "../core/json.ts";
import type { Database } from "./database.ts";

export const ANSWERED = "answered";
const AT_ONCE = 500;

export interface StoredDial extends Omit<CallDetails, "callId"> {
  /** Its run's, too. */
  id: string;
  flow: string;
  /** The one that its input was checked for. Null in an order of an earlier release. */
  flowVersion: number | null;
  input: JsonObject;
  /** Null until the carrier has named the call. */
  callId: string | null;
  /** `ANSWERED`, or the cause with which nobody took it. */
  fate: string;
}

const timestamp = (ms: number): string => new Date(ms).toISOString();

/** The orders of placed calls that have no run yet. Every write is safe to repeat. */
export class DialStore {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  async add(
    { id, flow, flowVersion, input, carrier, from, to }: Omit<StoredDial, "callId" | "fate">,
    dueAt: number,
  ): Promise<void> {
    await this.#db.query(
      `insert into ringfence_dials (id, flow, input, carrier, call_from, call_to, due_at, flow_version)
       values ($1, $2, $3, $4, $5, $6, $7, $8) on conflict do nothing`,
      [id, flow, JSON.stringify(input), carrier, from, to, timestamp(dueAt), flowVersion],
    );
  }

  async placed(id: string, callId: string, dueAt: number): Promise<void> {
    const sql = "update ringfence_dials set call_id = $2, due_at = $3 where id = $1";
    await this.#db.query(sql, [id, callId, timestamp(dueAt)]);
  }

  /** Gives the order with whichever fate came first. */
  async decide(id: string, fate: string, callId: string | undefined): Promise<StoredDial | undefined> {
    const rows = await this.#db.query<StoredDial>(
      `update ringfence_dials set fate = coalesce(fate, $2), call_id = coalesce(call_id, $3) where id = $1
       returning id, flow, flow_version as "flowVersion", input, carrier, call_id as "callId",
         call_from as "from", call_to as "to", fate`,
      [id, fate, callId ?? null],
    );
    return rows[0];
  }

  async keepVerdict(id: string, verdict: AnsweredBy): Promise<void> {
    await this.#db.query("update ringfence_dials set verdict = $2 where id = $1 and verdict is null", [
      id,
      verdict,
    ]);
  }

  async verdictOf(id: string): Promise<AnsweredBy | undefined> {
    const sql = "select verdict from ringfence_dials where id = $1 and verdict is not null";
    return (await this.#db.query<{ verdict: AnsweredBy }>(sql, [id]))[0]?.verdict;
  }

  /** Those of `ids` that are here. */
  async among(ids: readonly string[]): Promise<string[]> {
    const rows = await this.#db.query<{ id: string }>("select id from ringfence_dials where id = any($1)", [
      ids,
    ]);
    return rows.map(({ id }) => id);
  }

  /** Those that are past their time, and those that a node began to settle. */
  unsettled(flows: readonly string[], now: number): Promise<Pick<StoredDial, "id" | "callId">[]> {
    return this.#db.query(
      `select id, call_id as "callId" from ringfence_dials dial
       where flow = any($1)
         and (due_at <= $2 or fate <> $3 or exists (select from ringfence_runs where id = dial.id))
       order by due_at limit ${AT_ONCE}`,
      [flows, timestamp(now), ANSWERED],
    );
  }

  async remove(id: string): Promise<void> {
    await this.#db.query("delete from ringfence_dials where id = $1", [id]);
  }

  removeDueBefore(time: number): Promise<Pick<StoredDial, "id" | "flow">[]> {
    return this.#db.query("delete from ringfence_dials where due_at < $1 returning id, flow", [
      timestamp(time),
    ]);
  }
}
