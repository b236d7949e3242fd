import { existsSync } from "node:fs";
import type { Listing } from "../call/directory.ts";
import { takesNoCalls } from "../core/no-call.ts";
import { givesWay, isReserved } from "../host/package-files.ts";
import type { LoadedRegistry } from "../server/definitions/built-versions.ts";
import { type DataListing, takesCalls, UnpublishedError } from "../server/definitions/listings.ts";
import { FLOW_NAME } from "../server/definitions/names.ts";
import { hasDatabase } from "../store/data-folder.ts";
import type { Database } from "../store/database.ts";
import type { Storage } from "../store/open-database.ts";
import { loadDefinition, loadFlow, locate } from "./load-flow.ts";
import { isPublished } from "./published-name.ts";
import { isShipped } from "./shipped-flow.ts";
import { UsageError } from "./usage-error.ts";

export function isName(text: string): boolean {
  return FLOW_NAME.test(text);
}

/** `file` is the one that it was loaded from, if any. */
export type FileListing = (Listing | DataListing) & { file?: string };

/** What a command's `<flow>` names. `db` is the settings' database, if this process has it open. */
export async function listingOf(
  nameOrPath: string,
  registry?: LoadedRegistry,
  db?: Database,
): Promise<FileListing> {
  const shipped = isShipped(nameOrPath);
  // A folder of one's own may have been served under this name before a flow was shipped with it.
  if (shipped && !isReserved(nameOrPath) && existsSync(nameOrPath))
    return listingOf(`./${nameOrPath}`, registry);
  const published = givesWay(nameOrPath) && (await isPublished(nameOrPath, db));
  if (published || (!shipped && isName(nameOrPath) && !existsSync(nameOrPath)))
    return { name: nameOrPath, registry: registry ?? {} };
  const loaded = await loadDefinition(nameOrPath, registry);
  const file = locate(nameOrPath);
  if (!loaded) return { flow: await loadFlow(nameOrPath), file };
  return { name: loaded.definition.name, ...loaded, standIn: shipped, file };
}

export function nameIn(listing: Listing | DataListing): string {
  return "flow" in listing ? listing.flow.name : listing.name;
}

export function refuseNoCall(listing: Listing | DataListing): void {
  if (!takesCalls(listing)) throw new UsageError(takesNoCalls(nameIn(listing)));
}

/** A misspelt name should not make a database in which to look for it. */
export function refuseUnknown(listing: Listing | DataListing, { dataDir }: Storage): void {
  if ("flow" in listing || listing.definition || dataDir === undefined || hasDatabase(dataDir)) return;
  throw new UnpublishedError(listing.name);
}
