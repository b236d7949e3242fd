import type { CatalogFlow } from "../../api/catalog.ts";
import { FlowError } from "../../core/errors.ts";
import type { Flow } from "../../core/flow.ts";
import { type DataDefinition, flowOf, type Registry, readDefinition } from "../../data/index.ts";
import { ConfigError } from "../../host/config-error.ts";
import { Recent } from "../../host/recent.ts";
import type { StoredFlows } from "../../runtime/runtime.ts";
import type { Database } from "../../store/database.ts";
import { type DefinitionSource, definitionsIn, type StoredVersion } from "../../store/definition-source.ts";
import type { Document } from "../../store/definition-store.ts";
import { migrate } from "../../store/migrate.ts";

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

/**
 * Builds flows from their stored documents. A name with no registry of its own is unlisted, and is built
 * only if there is a registry for the `others`.
 */
export class BuiltVersions implements StoredFlows {
  readonly #db: Database;
  readonly #source: DefinitionSource;
  readonly #registryOf: (name: string) => Registry | undefined;
  readonly #others: Registry | undefined;
  readonly #migrated = new Set<string>();
  readonly #built = new Recent<string, Flow>(KEPT);

  constructor(db: Database, registryOf: (name: string) => Registry | undefined, others?: Registry) {
    this.#db = db;
    this.#source = definitionsIn(db.reserved(READ_MS));
    this.#registryOf = registryOf;
    this.#others = others;
  }

  lists(name: string): boolean {
    return this.#registryOf(name) !== undefined;
  }

  async prepare(flow: Flow): Promise<void> {
    // One that runs none of the registry's code must not claim its tables, which another flow may have made.
    if (this.#migrated.has(flow.name) || flow.effects.size + flow.tools.size === 0) return;
    await migrate(this.#db, flow).catch((error: unknown) => {
      throw error instanceof ConfigError ? new FlowError(error.message, { cause: error }) : error;
    });
    this.#migrated.add(flow.name);
  }

  async version(name: string, version: number): Promise<Flow | undefined> {
    const [key, registry] = [`${name} ${version}`, this.#registryOf(name) ?? this.#others];
    if (!registry) return undefined;
    const stored = this.#built.has(key) ? undefined : await this.#source.version(name, version);
    const flow = this.#built.get(key) ?? (stored && build(stored, registry));
    if (flow) this.#built.set(key, flow);
    return flow;
  }
}
