import { readdirSync } from "node:fs";
import { join } from "node:path";
import { Directory, type Listing, refuseRivals } from "../../call/directory.ts";
import { FlowError } from "../../core/errors.ts";
import type { Flow } from "../../core/flow.ts";
import { takesNoCalls } from "../../core/no-call.ts";
import { type DataDefinition, flowOf } from "../../data/index.ts";
import { ConfigError } from "../../host/config-error.ts";
import { CODE_ROOT } from "../../host/package-files.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { DefinitionStore } from "../../store/definition-store.ts";
import { migrate } from "../../store/migrate.ts";
import { documentOf, type LoadedRegistry } from "./built-versions.ts";
import { LOOKED_BACK } from "./follower.ts";
import { refuseTakenName } from "./names.ts";
import type { Publisher } from "./publisher.ts";

/** A flow that is served from the database. */
export interface DataListing extends Omit<Listing, "flow"> {
  name: string;
  registry: LoadedRegistry;
  /** Its file, if it has one. */
  definition?: DataDefinition | undefined;
  /** The file counts only while nothing is published under the name. */
  standIn?: boolean;
}

/** Nothing is published under a name that was given with no file. */
export class UnpublishedError extends ConfigError {
  constructor(name: string) {
    const shipped = readdirSync(join(CODE_ROOT, "machines")).join(", ");
    super(`There is no flow "${name}". Give a path, a published flow's name, or a shipped flow: ${shipped}.`);
  }
}

interface Opening {
  runtime: Runtime;
  publisher: Publisher;
  /** A file is tried as it is, and not published. */
  passing: boolean | undefined;
  /** The database outlives the server. */
  lasting: boolean;
}

export function takesCalls(listing: Listing | DataListing): boolean {
  return "flow" in listing ? listing.flow.calls : Object(listing.definition?.document).calls !== false;
}

/** Throws if they cannot be served together. */
export function sortListings(listings: readonly (Listing | DataListing)[]): {
  written: Flow[];
  stored: DataListing[];
} {
  refuseRivals(
    listings.map((it) =>
      "flow" in it
        ? { ...it, pageOnly: it.pageOnly || !takesCalls(it), name: it.flow.name, source: it.flow }
        : {
            ...it,
            pageOnly: it.pageOnly || !takesCalls(it),
            source: JSON.stringify(it.definition?.document),
          },
    ),
  );
  const stored = new Map(listings.flatMap((it) => ("flow" in it ? [] : [[it.name, it] as const])));
  const written = new Set(listings.flatMap((it) => ("flow" in it ? [it.flow] : [])));
  return { written: [...written], stored: [...stored.values()] };
}

/** A restart must not fail on a version that the running node would have passed over. */
async function newestThatLoads(runtime: Runtime, name: string): Promise<Flow> {
  let fault: FlowError | undefined;
  for (const version of await new DefinitionStore(runtime.services.db).published(name, LOOKED_BACK)) {
    try {
      const flow = await runtime.flowFor(name, version);
      if (flow) return flow;
    } catch (error) {
      if (!(error instanceof FlowError)) throw error;
      fault ??= new FlowError(
        `${name} version ${version} does not load. ${error.message}\n  Give its effects and look-ups as --registry FILE.`,
      );
    }
  }
  throw fault ?? new UnpublishedError(name);
}

async function firstFlow(listing: DataListing, opening: Opening): Promise<Flow> {
  const { name, definition, registry, standIn } = listing;
  const { runtime, publisher, passing, lasting } = opening;
  const store = new DefinitionStore(runtime.services.db);
  if (!definition || (standIn && (await store.published(name, 1)).length > 0))
    return newestThatLoads(runtime, name);
  if (!passing) {
    // Otherwise a node that restarts with last week's file would undo what has been published since.
    if (!(await store.publishedAs(documentOf(definition))))
      await publisher.publish(definition, "serve", { only: standIn ? "first" : "new" });
    return newestThatLoads(runtime, name);
  }
  // A document that does not load is never stored.
  flowOf(definition, registry);
  if (lasting) await refuseTakenName(runtime, name, true);
  return (await runtime.flowFor(name, await store.keep(documentOf(definition)))) as Flow;
}

/** Finds the version with which each stored flow starts. */
export async function openDirectory(
  listings: readonly (Listing | DataListing)[],
  opening: Opening,
): Promise<Directory> {
  const flows = new Map<string, Flow>();
  const opened: Listing[] = [];
  for (const listing of listings) {
    const flow =
      "flow" in listing ? listing.flow : (flows.get(listing.name) ?? (await firstFlow(listing, opening)));
    if (!("flow" in listing)) await migrate(opening.runtime.services.db, flow);
    flows.set(flow.name, flow);
    if (listing.number && !flow.calls)
      throw new ConfigError(`Nothing would answer ${listing.number}. ${takesNoCalls(flow.name)}`);
    opened.push({ flow, number: listing.number, pageOnly: listing.pageOnly || !flow.calls });
  }
  return new Directory(opened);
}
