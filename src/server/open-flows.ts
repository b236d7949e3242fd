import type { Directory } from "../call/directory.ts";
import { Runtime } from "../runtime/runtime.ts";
import type { Database } from "../store/database.ts";
import { migrate } from "../store/migrate.ts";
import { openDatabase } from "../store/open-database.ts";
import { BuiltVersions, type LoadedRegistry } from "./definitions/built-versions.ts";
import { openDirectory, sortListings } from "./definitions/listings.ts";
import { refuseStoredVersion } from "./definitions/names.ts";
import { Publisher } from "./definitions/publisher.ts";
import { UnlistedFlows } from "./definitions/unlisted-flows.ts";
import { type Monitor, openMonitor } from "./monitoring/monitor.ts";
import type { Setup } from "./options.ts";

export interface OpenFlows {
  db: Database;
  runtime: Runtime;
  monitor: Monitor;
  publisher: Publisher;
  directory: Directory;
  unlisted: UnlistedFlows;
  /** The published flows whose new versions this server takes up. */
  followed: string[];
}

/** Opens and migrates the database, and makes the flows ready to run on it. */
export async function openFlows(setup: Setup): Promise<OpenFlows> {
  const { settings, listings, passing, clock, log, parts } = setup;
  const { written, stored } = sortListings(listings);
  const storage = setup.storage ?? settings.storage;
  const db = setup.db ?? parts.adopt(await openDatabase(storage, clock), (it) => it.close());
  for (const flow of written) await migrate(db, flow);
  if (written.length === 0) await migrate(db);
  for (const flow of written.flatMap((it) => [it, ...it.children])) await refuseStoredVersion(db, flow);
  const registryOf = (name: string): LoadedRegistry | undefined =>
    stored.find((it) => it.name === name)?.registry;
  const built = new BuiltVersions(db, registryOf, passing ? undefined : (setup.registry ?? {}));
  const runtime = await Runtime.open(db, written, clock, log, !passing, built);
  runtime.services.models = settings.models;
  runtime.services.hidesErrors = !settings.logFlowErrors;
  if (settings.inspectUrl)
    parts.defer((await import("./inspector/inspect.ts")).inspect(runtime, settings.inspectUrl));
  const monitor = parts.adopt(await openMonitor(runtime, settings), (it) => it.close());
  parts.defer(() => runtime.close());
  const publisher = new Publisher(runtime, (name) => registryOf(name) ?? setup.registry ?? {});
  const lasting = Boolean(setup.db ?? storage.url ?? storage.dataDir);
  const directory = await openDirectory(listings, { runtime, publisher, passing, lasting });
  // Not an error, as nodes that serve different flows may share their settings.
  const unserved = (settings.recordCalls === "all" ? [] : settings.recordCalls).filter(
    (it) => !directory.named(it),
  );
  if (unserved.length > 0 && !passing)
    log.warn({ flows: unserved }, "RECORD_CALLS names flows that this server does not serve.");
  const unlisted = new UnlistedFlows(runtime, directory, built);
  if (!passing) parts.defer(await unlisted.listen());
  const followed = passing ? [] : stored.map(({ name }) => name);
  return { db, runtime, monitor, publisher, directory, unlisted, followed };
}
