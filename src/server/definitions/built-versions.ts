import type { CatalogFlow } from "../../api/catalog.ts";
import type { Flow } from "../../core/flow.ts";
import { type DataDefinition, flowOf, type Registry, readDefinition } from "../../data/index.ts";
import { Recent } from "../../host/recent.ts";
import type { StoredFlows } from "../../runtime/runtime.ts";
import type { Database } from "../../store/database.ts";
import { type DefinitionSource, definitionsIn, type StoredVersion } from "../../store/definition-source.ts";
import type { Document } from "../../store/definition-store.ts";

/** A run in memory holds its own flow, so one that is dropped here is only built again for the next. */
const KEPT = 32;
/** A caller may be waiting. */
const READ_MS = 5_000;

export interface LoadedRegistry extends Registry {
  /** Where another process can load it from. An empty one has none. */
  file?: string;
}

export function documentOf({ name, document }: DataDefinition): Document {
  return { name, json: JSON.stringify(document) };
}

export function definitionIn({
  name,
  version,
  document,
}: Pick<StoredVersion, "name" | "version" | "document">): DataDefinition {
  return readDefinition(JSON.stringify(document), `${name}-${version}.json`);
}

const KINDS = new WeakMap<Flow, "data" | "survey">();

export function kindOf(flow: Flow): CatalogFlow["kind"] {
  return KINDS.get(flow) ?? "code";
}

function build(stored: StoredVersion, registry: Registry): Flow {
  const definition = definitionIn(stored);
  const flow = flowOf(definition, registry, stored.version);
  KINDS.set(flow, definition.questions ? "survey" : "data");
  return flow;
}

/** Builds flows from their stored documents. A name with no registry is not served here. */
export class BuiltVersions implements StoredFlows {
  readonly #source: DefinitionSource;
  readonly #registryOf: (name: string) => Registry | undefined;
  readonly #built = new Recent<string, Flow>(KEPT);

  constructor(db: Database, registryOf: (name: string) => Registry | undefined) {
    this.#source = definitionsIn(db.reserved(READ_MS));
    this.#registryOf = registryOf;
  }

  async version(name: string, version: number): Promise<Flow | undefined> {
    const [key, registry] = [`${name} ${version}`, this.#registryOf(name)];
    if (!registry) return undefined;
    const stored = this.#built.has(key) ? undefined : await this.#source.version(name, version);
    const flow = this.#built.get(key) ?? (stored && build(stored, registry));
    if (flow) this.#built.set(key, flow);
    return flow;
  }
}
