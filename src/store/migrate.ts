import { createHash } from "node:crypto";
import { messageOf } from "../core/errors.ts";
import type { Flow } from "../core/flow.ts";
import { ConfigError } from "../host/config-error.ts";
import type { Connection, Database } from "./database.ts";
import runsAndJournal from "./migrations/001-runs-and-journal.ts";
import durableRuns from "./migrations/002-durable-runs.ts";
import operators from "./migrations/003-operators.ts";
import dials from "./migrations/004-dials.ts";
import definitions from "./migrations/005-definitions.ts";
import usageAndSound from "./migrations/006-usage-and-sound.ts";
import runSearch from "./migrations/007-run-search.ts";
import childRuns from "./migrations/008-child-runs.ts";

const OWN_MIGRATIONS = [
  runsAndJournal,
  durableRuns,
  operators,
  dials,
  definitions,
  usageAndSound,
  runSearch,
  childRuns,
];

export const OWN_MIGRATION_COUNT: number = OWN_MIGRATIONS.length;

/** One of Ringfence's own may have to index every stored run. */
const UPGRADE_MS = 30 * 60_000;

/** How many of Ringfence's own the database has. */
export async function appliedCount(db: Database): Promise<number> {
  const [applied] = await db
    .query<{ count: number }>("select count(*) from ringfence_migrations where owner = 'ringfence'")
    .catch((error: unknown) => (Object(error).code === "42P01" ? [] : Promise.reject(error)));
  return applied?.count ?? 0;
}

/** Brings Ringfence's tables, the flow's and its children's up to date, all or nothing. */
export async function migrate(
  db: Database,
  flow?: Pick<Flow, "name" | "migrations"> & Partial<Pick<Flow, "children">>,
): Promise<void> {
  const work = async (tx: Connection): Promise<void> => {
    // Nodes that start together take turns.
    await tx.script(`
      select pg_advisory_xact_lock(hashtext('ringfence_migrations'));
      create table if not exists ringfence_migrations (
        owner text not null,
        number integer not null,
        checksum text not null,
        applied_at timestamptz not null default now(),
        primary key (owner, number)
      )`);
    await apply(tx, "ringfence", OWN_MIGRATIONS);
    for (const it of flow ? [flow, ...(flow.children ?? [])] : [])
      await apply(tx, `flow ${it.name}`, it.migrations);
  };
  const applied = await appliedCount(db);
  return applied > 0 && applied < OWN_MIGRATION_COUNT
    ? db.longTransaction(work, UPGRADE_MS)
    : db.ownTransaction(work);
}

async function apply(tx: Connection, owner: string, scripts: readonly string[]): Promise<void> {
  const applied = await tx.query<{ checksum: string }>(
    "select checksum from ringfence_migrations where owner = $1 order by number",
    [owner],
  );
  if (applied.length > scripts.length) {
    throw new ConfigError(
      `The database has migration ${applied.length} of ${owner}, and this version knows only ${scripts.length}. Run the newer version, or use another database.`,
    );
  }
  for (const [index, script] of scripts.entries()) {
    const name = `Migration ${index + 1} of ${owner}`;
    // Spacing is left out, so that a formatter or Windows line ends do not count as a change.
    const checksum = createHash("sha256").update(script.replace(/\s+/g, "")).digest("hex");
    const earlier = applied[index];
    if (earlier?.checksum === checksum) continue;
    if (earlier)
      throw new ConfigError(`${name} has changed since it ran. Put it back, and add a new one instead.`);
    await tx.script(script).catch((error: unknown) => {
      throw new ConfigError(`${name} failed, and nothing was changed: ${messageOf(error)}.`);
    });
    await tx.query("insert into ringfence_migrations values ($1, $2, $3)", [owner, index + 1, checksum]);
  }
}
