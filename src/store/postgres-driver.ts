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

/** The server is shutting down or starting, or has ended the session. */
const SESSION_OVER = /^(08|57P0|25P03)/;

function newPool(config: pg.PoolConfig): pg.Pool {
  // A lost connection is also an event, which ends the process if nothing listens. Queries report it anyway.
  return new pg.Pool(config).on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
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
  const [flows, reserved] = [newPool(config), newPool(config)];

  return {
    async borrow(work, answerMs) {
      const pool = answerMs === undefined ? flows : reserved;
      const client = await pool
        .connect()
        .catch((error: unknown) => Promise.reject(new DatabaseAwayError(error, false)));
      let broken: DatabaseAwayError | undefined;
      const run = async (query: pg.QueryConfig): Promise<pg.QueryResult> => {
        if (broken) throw broken;
        return client
          .query({ ...query, query_timeout: answerMs } as pg.QueryConfig)
          .catch((error: unknown) => {
            const answered = error instanceof pg.DatabaseError && !SESSION_OVER.test(error.code ?? "");
            // pg throws a TypeError for a parameter that it cannot send.
            if (answered || error instanceof TypeError) throw error;
            broken = new DatabaseAwayError(error, true);
            throw broken;
          });
      };
      try {
        return await work({
          async query<Row>(text: string, params: readonly unknown[] = []) {
            // The extended protocol takes one statement only, as PGlite does, even with no parameters.
            const query = { name: statementName(text), text, values: [...params], queryMode: "extended" };
            return (await run(query)).rows as Row[];
          },
          script: async (text) => [await run({ text })].flat().flatMap(({ rows }) => rows),
        });
      } finally {
        client.release(broken !== undefined);
      }
    },
    listen: (channel, subscriber) => listenOn(config, channel, subscriber),
    close: async () => void (await Promise.all([flows.end(), reserved.end()])),
  };
}
