import pg from "pg";
import {
  CONNECTION_WAIT_MS,
  DatabaseAwayError,
  type Driver,
  type Param,
  parseBigint,
  statementName,
  TRANSACTION_LIMIT_MS,
} from "./database.ts";
import { Change } from "./postgres-change.ts";
import { listenOn } from "./postgres-listener.ts";
import { Pool } from "./postgres-pool.ts";

/** The server is shutting down or starting, or has ended the session. */
const SESSION_OVER = /^(08|57P0|25P03)/;

interface Statement {
  text: string;
  /** With them, even none, it takes the extended protocol, and so is one statement only, as with PGlite. */
  params?: readonly unknown[];
  answerMs: number | undefined;
}

/** `client.query` copies an object of options by its descriptors, which costs more than writing the query. */
function ask(client: pg.PoolClient, { text, params, answerMs }: Statement): Promise<pg.QueryResult> {
  return new Promise((resolve, reject) => {
    const query = new pg.Query(text, params && [...params], (error, result) =>
      error ? reject(error) : resolve(result),
    );
    const mode = params && { name: statementName(text), queryMode: "extended" };
    client.query(Object.assign(query, mode, { query_timeout: answerMs }));
  });
}

const preparedOn = new WeakMap<pg.PoolClient, Set<string>>();

async function change(
  client: pg.PoolClient,
  statement: Statement & { params: readonly Param[] },
): Promise<number> {
  const name = statementName(statement.text);
  if (name && preparedOn.get(client)?.has(name)) {
    return await new Promise((resolve, reject) => {
      const { params, answerMs } = statement;
      client.query(
        new Change(name, params, answerMs, (error, count) => (error ? reject(error) : resolve(count))),
      );
    });
  }
  const { rowCount } = await ask(client, statement);
  if (name) preparedOn.set(client, new Set(preparedOn.get(client)).add(name));
  return rowCount ?? 0;
}

export function postgresDriver(url: string): Driver {
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, parseBigint);
  const config = {
    connectionString: url,
    application_name: "ringfence",
    connectionTimeoutMillis: CONNECTION_WAIT_MS,
    query_timeout: TRANSACTION_LIMIT_MS,
    keepAlive: true,
    types,
  };
  const [flows, reserved] = [new Pool(config), new Pool(config)];

  return {
    async borrow(work, answerMs) {
      const pool = answerMs === undefined ? flows : reserved;
      const client = pool.takeAtHand() ?? (await pool.connect());
      let broken: DatabaseAwayError | undefined;
      const run = async <T>(send: () => Promise<T>): Promise<T> => {
        if (broken) throw broken;
        try {
          return await send();
        } catch (error) {
          // Its stack would otherwise lead to the socket, and not to whoever asked.
          if (error instanceof Error) Error.captureStackTrace(error);
          const answered = error instanceof pg.DatabaseError && !SESSION_OVER.test(error.code ?? "");
          // pg throws a TypeError for a parameter that it cannot send.
          if (answered || error instanceof TypeError) throw error;
          broken = new DatabaseAwayError(error, true);
          throw broken;
        }
      };
      try {
        return await work({
          query: async <Row>(text: string, params: readonly unknown[] = []) =>
            (await run(() => ask(client, { text, params, answerMs }))).rows as Row[],
          script: async (text) =>
            [await run(() => ask(client, { text, answerMs }))].flat().flatMap(({ rows }) => rows),
          change: (text, params) => run(() => change(client, { text, params, answerMs })),
        });
      } finally {
        pool.release(client, broken !== undefined);
      }
    },
    listen: (channel, subscriber) => listenOn(config, channel, subscriber),
    close: async () => void (await Promise.all([flows.end(), reserved.end()])),
  };
}
