import type { Listing } from "../../call/directory.ts";
import type { LoadedRegistry } from "../definitions/built-versions.ts";
import type { DataListing } from "../definitions/listings.ts";
import type { FlowFiles } from "./flow-source.ts";

/** `registry` is for the published flows that are not listed. */
export function filesIn(
  listings: readonly ((Listing | DataListing) & { file?: string })[],
  registry: LoadedRegistry | undefined,
): (flow: string) => FlowFiles {
  const known = new Map(
    listings.map((it): [string, FlowFiles] =>
      "flow" in it
        ? [it.flow.name, { flow: it.file }]
        : [it.name, { flow: it.file, registry: it.registry.file }],
    ),
  );
  return (flow) => known.get(flow) ?? { registry: registry?.file };
}
