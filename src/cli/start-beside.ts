import type { Listing } from "../call/directory.ts";
import { messageOf } from "../core/errors.ts";
import { definitionIn } from "../server/definitions/built-versions.ts";
import type { DataListing } from "../server/definitions/listings.ts";
import { NameTakenError } from "../server/definitions/names.ts";
import { type RunningServer, startServer } from "../server/server.ts";
import type { Settings } from "../server/settings.ts";
import { FolderInUseError } from "../store/data-folder.ts";
import { openReader } from "./backend.ts";

/** A name means what is published under it, which only the server that holds the database can now tell. */
async function withPublished(listing: DataListing): Promise<DataListing> {
  try {
    await using source = await openReader();
    const stored = await source.version(listing.name, "latest");
    return stored ? { ...listing, definition: definitionIn(stored) } : listing;
  } catch (error) {
    if (!listing.definition) throw error;
    console.error(`This is the shipped ${listing.name}, whatever has been published. ${messageOf(error)}`);
    return listing;
  }
}

/** A server for one simulated call. Its database is in memory if the configured one cannot take the run. */
export async function startBeside(given: Listing | DataListing, settings: Settings): Promise<RunningServer> {
  try {
    return await startServer({ flow: [given], settings, passing: true });
  } catch (error) {
    const inUse = error instanceof FolderInUseError;
    if (!inUse && !(error instanceof NameTakenError)) throw error;
    const why = inUse ? "DATA_DIR is in use by another Ringfence process" : "A TypeScript flow has this name";
    console.error(`${why}, so this call runs in memory and is not kept.`);
    const byName = inUse && "name" in given && (given.standIn || !given.definition);
    const listing = byName ? await withPublished(given) : given;
    return startServer({ flow: [listing], settings, passing: true, storage: {} });
  }
}
