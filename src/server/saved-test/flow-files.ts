import type { Listing } from "../../call/directory.ts";
import { locate } from "../../cli/load-flow.ts";
import type { LoadedRegistry } from "../definitions/built-versions.ts";
import type { DataListing } from "../definitions/listings.ts";
import type { FlowFiles } from "./flow-source.ts";

/** `path` is how the command named a flow. `registry` is for the published flows that it did not name. */
export function filesIn(
  listings: readonly ((Listing | DataListing) & { path?: string })[],
  registry: LoadedRegistry | undefined,
): (flow: string) => FlowFiles {
  const known = new Map(
    listings.map((it): [string, FlowFiles] =>
      "flow" in it
        ? [it.flow.name, { flow: it.path && locate(it.path) }]
        : [it.name, { flow: it.definition && it.path && locate(it.path), registry: it.registry.file }],
    ),
  );
  return (flow) => known.get(flow) ?? { registry: registry?.file };
}
