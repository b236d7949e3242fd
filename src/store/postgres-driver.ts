import pg from "pg";
import { CONNECTION_WAIT_MS, type Driver, parseBigint, TRANSACTION_LIMIT_MS } from "./database.ts";

export function postgresDriver(url: string): Driver {
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, parseBigint);
  const pool = new pg.Pool({
    connectionString: url,
    application_name: "ringfence",
    connectionTimeoutMillis: CONNECTION_WAIT_MS,
    query_timeout: TRANSACTION_LIMIT_MS,
    keepAlive: true,
    types,
  });
  // A lost connection is also an event, which ends the process if nothing listens. Queries report it anyway.
  pool.on("error", () => {});
  pool.on("connect", (client) => client.on("error", () => {}));

  return {
    async borrow(work) {
      const client = await pool.connect();
      let broken = false;
      const run = (query: pg.QueryConfig): Promise<pg.QueryResult> =>
        client.query(query).catch((error: unknown) => {
          broken ||= !(error instanceof pg.DatabaseError);
          throw error;
        });
      try {
        return await work({
          async query<Row>(text: string, params: readonly unknown[] = []) {
            // The extended protocol takes one statement only, as PGlite does, even with no parameters.
            const query = { text, values: [...params], queryMode: "extended" };
            return (await run(query)).rows as Row[];
          },
          script: async (text) => void (await run({ text })),
        });
      } finally {
        client.release(broken);
      }
    },
    close: () => pool.end(),
  };
}
