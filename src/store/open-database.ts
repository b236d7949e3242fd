import { messageOf } from "../core/errors.ts";
import type { Clock } from "../host/clock.ts";
import { ConfigError } from "../host/config-error.ts";
import { Database } from "./database.ts";
import { pgliteDriver } from "./pglite-driver.ts";
import { postgresDriver } from "./postgres-driver.ts";

/** A Postgres server when there is a `url`. Otherwise PGlite, in `dataDir` or else in memory. */
export interface Storage {
  url?: string | undefined;
  dataDir?: string | undefined;
}

export async function openDatabase({ url, dataDir }: Storage, clock: Clock): Promise<Database> {
  if (url === undefined) {
    const driver = await pgliteDriver(dataDir, clock).catch((error: unknown) => {
      if (error instanceof ConfigError) throw error;
      throw new ConfigError(
        `The database in DATA_DIR ${dataDir} does not open: ${messageOf(error)}. Restore the folder, or set DATA_DIR to a new one.`,
      );
    });
    return new Database(driver, clock);
  }
  const db = new Database(postgresDriver(url), clock);
  await db.query("select").catch(async (error: unknown) => {
    await db.close();
    throw new ConfigError(
      `DATABASE_URL does not connect: ${messageOf(error)}. Start that server or correct the URL, or unset it to use the embedded database.`,
    );
  });
  return db;
}
