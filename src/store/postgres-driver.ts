import pg from "pg";
import {
  CONNECTION_WAIT_MS,
  DatabaseAwayError,
  type Driver,
  parseBigint,
  statementName,
  TRANSACTION_LIMIT_MS,
} from "./database.ts";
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
      const run = async (text: string, params?: readonly unknown[]): Promise<pg.QueryResult> => {
        if (broken) throw broken;
        try {
          return await ask(client, { text, params, answerMs });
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
            (await run(text, params)).rows as Row[],
          script: async (text) => [await run(text)].flat().flatMap(({ rows }) => rows),
          change: async (text, params) => (await run(text, params)).rowCount ?? 0,
        });
      } finally {
        pool.release(client, broken !== undefined);
      }
    },
    listen: (channel, subscriber) => listenOn(config, channel, subscriber),
    close: async () => void (await Promise.all([flows.end(), reserved.end()])),
  };
}
