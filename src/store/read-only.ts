import type { Clock } from "../host/clock.ts";
import { ConfigError } from "../host/config-error.ts";
import { type Connection, Database } from "./database.ts";
import { appliedCount, OWN_MIGRATION_COUNT } from "./migrate.ts";

/** Put before a query, it makes the tables of the first migration read as today's. */
const AS_TODAY = `with ringfence_runs as not materialized (
    select *, null::text as holder, '{}'::text[] as identities, null::uuid as forked_from from ringfence_runs
  ), ringfence_journal as not materialized (
    select *, null::text as state_hash, null::text as node from ringfence_journal
  ) `;

/** How many of Ringfence's migrations the database has. Rejects if it is none of ours, or a newer release's. */
export async function ownMigrations(db: Database): Promise<number> {
  const applied = await appliedCount(db);
  if (applied === 0)
    throw new ConfigError("This database has no Ringfence tables. Check DATABASE_URL or DATA_DIR.");
  if (applied > OWN_MIGRATION_COUNT)
    throw new ConfigError("A newer version of Ringfence has migrated this database. Use that version.");
  return applied;
}

/**
 * A handle for `select` on runs and journals, which leaves the database as it is. A migration would keep the
 * release that is still in service from starting again.
 */
export async function readOnly(db: Database, clock: Clock): Promise<Database> {
  const prelude = (await ownMigrations(db)) === 1 ? AS_TODAY : "";
  const refuse = (): Promise<never> => Promise.reject(new Error("This handle only reads."));
  const connection: Connection = {
    query: (sql, params) => db.readOnly.query(prelude + sql, params),
    script: refuse,
    change: refuse,
  };
  return new Database({ borrow: (work) => work(connection), close: () => db.close() }, clock);
}
