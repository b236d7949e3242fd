import type { FlowDatabase, Queryable } from "../core/definition.ts";
import { messageOf } from "../core/errors.ts";
import type { Cancel, Clock } from "../host/clock.ts";
import { withDeadline, within } from "../host/deadline.ts";

/** A date is for a `timestamptz` only. */
export type Param = string | number | boolean | null | Date | readonly string[];

export interface Connection extends Queryable {
  /** Runs several statements, with no parameters, and gives the rows of all. */
  script(sql: string): Promise<unknown[]>;
  /** Gives how many rows a statement changed. That is cheaper, at both ends, than returning one. */
  change(sql: string, params: readonly Param[]): Promise<number>;
}

export interface Subscriber {
  message(payload: string): void;
  /** The connection was lost for a while, and with it any messages. */
  gap(): void;
}

/** The database cannot be reached. */
export class DatabaseAwayError extends Error {
  override name = "DatabaseAwayError";
  /** The statement was on its way, so it may have been carried out. */
  readonly sent: boolean;

  constructor(cause: unknown, sent: boolean) {
    super(messageOf(cause), { cause });
    this.sent = sent;
  }
}

/** What PGlite and a Postgres server each supply. */
export interface Driver {
  /** Lends a connection that nothing else uses until `work` ends. With `answerMs`, it is a reserved one. */
  borrow<T>(work: (connection: Connection) => Promise<T>, answerMs?: number): Promise<T>;
  /** For a database that other processes can use too. */
  listen?(channel: string, subscriber: Subscriber): Promise<Cancel>;
  close(): Promise<void>;
}

export const CONNECTION_WAIT_MS = 10_000;
export const TRANSACTION_LIMIT_MS = 60_000;
const BEGIN_OWN = "begin isolation level read committed";

/** Both drivers read `bigint` this way. They would otherwise give a string and a BigInt. */
export function parseBigint(text: string): number | string {
  return Number.isSafeInteger(Number(text)) ? Number(text) : text;
}

const statementNames = new Map<string, string>();

/** Has a server plan this statement once for each connection. For the few that run at every step. */
export function prepared(sql: string): string {
  if (!statementNames.has(sql)) statementNames.set(sql, `ringfence_${statementNames.size}`);
  return sql;
}

export function statementName(sql: string): string | undefined {
  return statementNames.get(sql);
}

export class Database implements FlowDatabase, Connection {
  readonly #driver: Driver;
  readonly #clock: Clock;

  constructor(driver: Driver, clock: Clock) {
    this.#driver = driver;
    this.#clock = clock;
  }

  query<Row = Record<string, unknown>>(sql: string, params?: readonly unknown[]): Promise<Row[]> {
    return this.#driver.borrow((connection) => connection.query<Row>(sql, params));
  }

  change(sql: string, params: readonly Param[]): Promise<number> {
    return this.#driver.borrow((connection) => connection.change(sql, params));
  }

  /** A script that fails between its own `begin` and `commit` is rolled back. */
  script(sql: string): Promise<unknown[]> {
    return this.#driver.borrow((connection) =>
      connection.script(sql).catch(async (error: unknown) => {
        await connection.script("rollback").catch(() => {});
        throw error;
      }),
    );
  }

  /** A server ends the transaction once it has idled for `idleMs`, so a frozen node cannot keep its locks. */
  transaction<T>(work: (tx: Connection) => Promise<T>, idleMs: number = TRANSACTION_LIMIT_MS): Promise<T> {
    return this.#within(this.#begin("begin", idleMs), work);
  }

  /** For Ringfence's own tables. What it reads after a lock is what the last holder left, whatever the server's default. */
  ownTransaction<T>(work: (tx: Connection) => Promise<T>, idleMs: number = TRANSACTION_LIMIT_MS): Promise<T> {
    return this.#within(this.#begin(BEGIN_OWN, idleMs), work);
  }

  /** An own transaction that may take `limitMs`, in one statement or in all. */
  longTransaction<T>(work: (tx: Connection) => Promise<T>, limitMs: number): Promise<T> {
    return this.reserved(limitMs).#within(this.#begin(BEGIN_OWN, TRANSACTION_LIMIT_MS), work, limitMs);
  }

  /**
   * For Ringfence's own statements: connections that no flow's slow transactions can use up, on which a server
   * is taken to be away once it has been silent for `answerMs`.
   */
  reserved(answerMs: number): Database {
    const driver = this.#driver;
    return new Database({ ...driver, borrow: (work) => driver.borrow(work, answerMs) }, this.#clock);
  }

  /** Other processes can use it too. */
  get shared(): boolean {
    return this.#driver.listen !== undefined;
  }

  /** For `NOTIFY` from other nodes. The embedded database has none. */
  async listen(channel: string, subscriber: Subscriber): Promise<Cancel> {
    return (await this.#driver.listen?.(channel, subscriber)) ?? (() => {});
  }

  /** A handle on which Postgres itself refuses every write. */
  readonly readOnly: Queryable = {
    query: <Row>(sql: string, params?: readonly unknown[]) =>
      this.#within("begin read only", (tx) => tx.query<Row>(sql, params)),
  };

  close(): Promise<void> {
    return within(this.#clock, CONNECTION_WAIT_MS, this.#driver.close());
  }

  #begin(begin: string, idleMs: number): string {
    const limit = `; set local idle_in_transaction_session_timeout = ${Math.round(idleMs)}`;
    return `${begin}${this.shared ? limit : ""}`;
  }

  #within<T>(
    begin: string,
    work: (tx: Connection) => Promise<T>,
    limitMs = TRANSACTION_LIMIT_MS,
  ): Promise<T> {
    return this.#driver.borrow(async (connection) => {
      let open = true;
      let failure: unknown;
      const use = async <R>(statement: () => Promise<R>): Promise<R> => {
        // The connection may belong to another transaction by now.
        if (!open) throw new Error("This transaction has already ended.");
        return statement().catch((error: unknown) => {
          failure = error;
          throw error;
        });
      };
      const tx: Connection = {
        query: <Row>(sql: string, params?: readonly unknown[]) =>
          use(() => connection.query<Row>(sql, params)),
        script: (sql) => use(() => connection.script(sql)),
        change: (sql, params) => use(() => connection.change(sql, params)),
      };
      let committing = false;
      try {
        await connection.script(begin);
        const result = await withDeadline(this.#clock, limitMs, "A transaction", work(tx));
        open = false;
        committing = true;
        // After a failed statement, a bare commit rolls back and reports success. The select makes that an error.
        await connection.script(failure ? "select; commit" : "commit");
        return result;
      } catch (error) {
        open = false;
        await connection.script("rollback").catch(() => {});
        throw error instanceof DatabaseAwayError && !committing
          ? new DatabaseAwayError(error.cause, false)
          : error;
      }
    });
  }
}
